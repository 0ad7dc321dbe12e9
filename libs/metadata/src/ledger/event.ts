import { ApiProperty } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsText, MayBeLeftOut } from '#foundation';

export interface NewEvent {
  type: string;
  data: unknown;
}

export class LedgerEvent {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty({ example: 'checkout.expired' })
  type!: string;

  @ApiProperty({ type: Object })
  data!: unknown;

  @ApiProperty()
  occurredAt!: Date;
}

export class EventQuery extends PageQuery {
  @MayBeLeftOut('Only events of exactly this type.')
  @IsText()
  type?: string;
}

export class EventPage {
  @ApiProperty({ type: [LedgerEvent] })
  data!: LedgerEvent[];

  @ApiProperty({ description: 'Never null: a reader goes on from it later.' })
  nextCursor!: string;

  @ApiProperty({ description: 'Whether to read on at once. False when the reader has caught up.' })
  hasMore!: boolean;
}
