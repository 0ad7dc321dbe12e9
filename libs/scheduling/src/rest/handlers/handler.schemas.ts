import { ApiProperty } from '@nestjs/swagger';
import { INSTANT, INSTANT_OR_NULL } from '../fields.js';

class HandlerHold {
  @ApiProperty({ enum: ['hand', 'breaker'] }) by!: string;
  @ApiProperty() reason!: string;
  @ApiProperty(INSTANT) since!: Date;
  @ApiProperty(INSTANT_OR_NULL) nextProbeAt!: Date;
}

export class HandlerSummary {
  @ApiProperty() name!: string;
  @ApiProperty({ ...INSTANT_OR_NULL, description: 'When a worker last said that it has it.' }) lastSeenAt!: Date;
  @ApiProperty({ nullable: true }) hold!: HandlerHold;
}
