import { ApiProperty } from '@nestjs/swagger';
import type { OutstandingItem, OutstandingKind, Owner } from 'tickwork/scheduling';
import { IsMonth } from '../journal/fields.js';

export class Closing {
  @ApiProperty({ type: String, nullable: true, example: '2027-01', description: 'The last month that is closed.' })
  closedThrough!: string | null;
}

export class OutstandingWork implements OutstandingItem {
  @ApiProperty({ enum: ['undispatched', 'paused', 'queued', 'running', 'failed'] })
  kind!: OutstandingKind;

  @ApiProperty()
  handler!: string;

  @ApiProperty({ type: 'object', properties: { type: { type: 'string' }, id: { type: 'string' } } })
  owner!: Owner;

  @ApiProperty({ format: 'uuid' })
  scheduleId!: string;

  @ApiProperty({ type: String, format: 'uuid', nullable: true })
  runId!: string | null;

  @ApiProperty()
  dueAt!: Date;
}

export class AccountingPeriod {
  @IsMonth()
  period!: string;

  @ApiProperty({ enum: ['open', 'closed'] })
  state!: 'open' | 'closed';

  @ApiProperty({ type: [OutstandingWork], description: 'The oldest hundred of each kind, for it or an earlier month.' })
  outstanding!: OutstandingWork[];
}
