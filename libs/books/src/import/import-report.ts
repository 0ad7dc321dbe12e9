import { ApiProperty } from '@nestjs/swagger';

export class ImportReport {
  @ApiProperty({ description: 'If true, nothing was saved, and the counts say what would happen.' })
  dryRun!: boolean;

  @ApiProperty({ type: 'integer', description: 'Rows with data. Each is one line of a subscription.' })
  rows!: number;

  @ApiProperty({ type: 'integer', description: 'New subscriptions.' })
  created!: number;

  @ApiProperty({ type: 'integer', description: 'Subscriptions that were there already.' })
  unchanged!: number;

  @ApiProperty({
    type: 'integer',
    description: 'New subscriptions that are billed for periods that began before today.',
  })
  billedForPast!: number;
}

export interface ImportProgress {
  /** In subscriptions. */
  done: number;
  total: number;
}
