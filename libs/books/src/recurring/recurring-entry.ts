import { ApiProperty, OmitType } from '@nestjs/swagger';
import { IsBoolean, IsObject } from 'class-validator';
import type { Timing } from 'tickwork/scheduling';
import { IsId, MayBeLeftOut } from '#foundation';
import { EntryContent } from '../journal/entry.js';
import { IsDay } from '../journal/fields.js';

export class NewRecurringEntry extends EntryContent {
  @ApiProperty({
    type: Object,
    description: 'Any timing, as for a schedule. Its time zone dates the entries.',
    example: { kind: 'cron', expression: '0 17 LW * *', timeZone: 'Europe/Berlin' },
  })
  @IsObject()
  timing!: Timing;

  @MayBeLeftOut('Reverses each entry on the first day of the next month.')
  @IsBoolean()
  autoReverse?: boolean;

  @MayBeLeftOut('The local date from which occurrences are posted. From now by default.')
  @IsDay()
  postFrom?: string;
}

export class RecurringEntry extends OmitType(NewRecurringEntry, ['postFrom']) {
  @IsId()
  id!: string;

  @IsId()
  scheduleId!: string;

  @ApiProperty()
  createdAt!: Date;

  @ApiProperty({ type: Date, nullable: true })
  stoppedAt!: Date | null;
}
