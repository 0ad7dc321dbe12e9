import { ApiProperty } from '@nestjs/swagger';
import { NOTICE_STATES } from '../../notices/notice.js';
import { COUNT, ID, INSTANT, INSTANT_OR_NULL, TEXT_OR_NULL } from '../fields.js';

export class StoredNotice {
  @ApiProperty(ID) id!: string;
  @ApiProperty({ example: 'run-failed' }) kind!: string;
  @ApiProperty({ description: 'The handler or pass.' }) subject!: string;
  @ApiProperty({ enum: NOTICE_STATES }) state!: string;

  @ApiProperty({ ...TEXT_OR_NULL, description: 'Null when its causes are in several workspaces, or in none.' })
  workspaceId!: string;

  @ApiProperty() message!: string;
  @ApiProperty(COUNT) causeCount!: number;
  @ApiProperty(COUNT) workspaceCount!: number;
  @ApiProperty(INSTANT) openedAt!: Date;
  @ApiProperty(INSTANT) lastRaisedAt!: Date;
  @ApiProperty(INSTANT_OR_NULL) acknowledgedAt!: Date;
  @ApiProperty(TEXT_OR_NULL) acknowledgedBy!: string;
  @ApiProperty(INSTANT_OR_NULL) resolvedAt!: Date;
}

export class StoredCause {
  @ApiProperty(TEXT_OR_NULL) workspaceId!: string;
  @ApiProperty({ ...TEXT_OR_NULL, description: 'The id of the run, schedule or record.' }) ref!: string;
  @ApiProperty() message!: string;
  @ApiProperty(INSTANT) raisedAt!: Date;
}
