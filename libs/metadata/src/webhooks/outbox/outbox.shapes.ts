import { ApiProperty } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsId, IsOneOf, MayBeLeftOut } from '#foundation';

export class OutboxEntry {
  @ApiProperty({ format: 'uuid', description: 'The id of its event.' })
  id!: string;

  @ApiProperty()
  attempts!: number;

  @ApiProperty({ type: Date, nullable: true, description: 'Null once its attempts are spent.' })
  nextAttemptAt!: Date | null;
}

export class EntryChoice {
  @MayBeLeftOut('Only the entry of this event. By default, all.')
  @IsId()
  eventId?: string;
}

export class EntryCount {
  @ApiProperty()
  count!: number;
}

export class AttemptQuery extends PageQuery {
  @MayBeLeftOut()
  @IsId()
  eventId?: string;

  @MayBeLeftOut()
  @IsOneOf(['delivered', 'failed'])
  outcome?: 'delivered' | 'failed';
}

export class WebhookAttempt {
  @ApiProperty({ description: 'Counts the attempts at this endpoint.' })
  position!: number;

  @ApiProperty({ format: 'uuid' })
  eventId!: string;

  @ApiProperty({ description: 'Counts the attempts at this entry.' })
  number!: number;

  @ApiProperty({ enum: ['delivered', 'failed'] })
  outcome!: 'delivered' | 'failed';

  @ApiProperty({ type: Number, nullable: true, description: 'Null if no answer came.' })
  status!: number | null;

  @ApiProperty({ type: String, nullable: true, description: 'Of a failure: the error, or the start of the answer.' })
  detail!: string | null;

  @ApiProperty()
  startedAt!: Date;

  @ApiProperty()
  durationMs!: number;
}
