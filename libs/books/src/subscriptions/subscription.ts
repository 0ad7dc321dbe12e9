import { ApiProperty, OmitType } from '@nestjs/swagger';
import { Type } from 'class-transformer';
import { IsBoolean } from 'class-validator';
import { PageQuery } from 'tickwork/tenancy';
import {
  IsAmount,
  IsCurrency,
  IsListOf,
  IsOneOf,
  IsShaped,
  IsText,
  IsWholeNumber,
  MayBeLeftOut,
  Satisfies,
} from '#foundation';
import { IsDay } from '../journal/fields.js';

export class Customer {
  @IsText()
  ref!: string;

  @IsText()
  name!: string;
}

export class Line {
  @IsText(500)
  description!: string;

  @IsWholeNumber(1, 1_000_000_000)
  quantity!: number;

  @IsAmount()
  unitAmount!: number;

  @MayBeLeftOut('A percentage that is added to the price, such as 19 or 8.875. The default is 0.')
  @Satisfies(
    (value) => typeof value === 'number' && value >= 0 && value <= 100 && Number(value.toFixed(4)) === value,
    'must be a percentage from 0 to 100, with at most four decimals',
  )
  taxRate?: number;
}

export class ReminderPlan {
  @IsWholeNumber(1, 365, { unit: 'days' })
  afterDays!: number;

  @IsWholeNumber(1, 365, { unit: 'days' })
  everyDays!: number;

  @IsWholeNumber(1, 100)
  times!: number;
}

export class NewSubscription {
  @MayBeLeftOut('Your own name for it, unique in the workspace.')
  @IsText()
  ref?: string;

  @IsShaped(Customer)
  customer!: Customer;

  @IsCurrency()
  currency!: string;

  @IsListOf(Line, 100)
  lines!: Line[];

  @ApiProperty({ example: 'P1M', description: 'The length of a period: whole days, weeks, months or years.' })
  @Satisfies(
    (value) => typeof value === 'string' && /^\s*P(\d+[YMWD]){1,4}\s*$/i.test(value),
    'must be an ISO 8601 duration of whole days, weeks, months or years, such as P1M',
  )
  interval!: string;

  @ApiProperty({ example: '2027-01-31T09:00:00', description: 'A local date and time, without an offset.' })
  @IsText()
  start!: string;

  @MayBeLeftOut('An IANA name. The default is UTC.')
  @IsText()
  timeZone?: string;

  @MayBeLeftOut('A local date. Periods that start before it are not billed.')
  @IsDay()
  billFrom?: string;

  @MayBeLeftOut('Whether a period is billed when it begins, the default, or when it has ended.')
  @IsOneOf(['advance', 'arrears'])
  billing?: 'advance' | 'arrears';

  @MayBeLeftOut('Whether invoices are issued at once. By default they wait as drafts.')
  @IsBoolean({ message: 'must be true or false' })
  autoIssue?: boolean;

  @MayBeLeftOut('Days from the date of an invoice until it is due. The default is 30.')
  @IsWholeNumber(0, 365)
  paymentTermsDays?: number;

  @MayBeLeftOut('Free days from the start. Periods are counted from their end.')
  @IsWholeNumber(0, 730)
  trialDays?: number;

  @MayBeLeftOut('When to remind of an overdue invoice. By default, never.')
  @IsShaped(ReminderPlan)
  reminders?: ReminderPlan;
}

export const SUBSCRIPTION_STATES = ['trial', 'active', 'paused', 'cancelled'] as const;

export class Subscription extends OmitType(NewSubscription, ['ref', 'billFrom', 'reminders']) {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty({ type: String, nullable: true })
  ref!: string | null;

  @ApiProperty({ enum: SUBSCRIPTION_STATES })
  state!: (typeof SUBSCRIPTION_STATES)[number];

  @ApiProperty({ type: ReminderPlan, nullable: true })
  reminders!: ReminderPlan | null;

  @ApiProperty({ type: 'integer', description: 'Of one whole period on the latest lines, with tax, in minor units.' })
  total!: number;

  @ApiProperty({ format: 'date', description: 'The day from which `lines` hold.' })
  linesFrom!: string;

  @ApiProperty({ format: 'date', description: 'Exclusive: the start of the next period to bill.' })
  billedThrough!: string;

  @ApiProperty({ type: String, format: 'date', nullable: true, description: 'The first day after its end.' })
  endsOn!: string | null;

  @ApiProperty({ format: 'uuid', description: 'The schedule whose runs prepare its invoices.' })
  scheduleId!: string;

  @ApiProperty()
  createdAt!: Date;
}

export class SubscriptionQuery extends PageQuery {
  @MayBeLeftOut()
  @IsText()
  ref?: string;
}

export class PreviewQuery {
  @MayBeLeftOut('The default is 3.')
  @Type(() => Number)
  @IsWholeNumber(1, 100)
  count?: number;
}

export class LineChange {
  @IsListOf(Line, 100)
  lines!: Line[];

  @MayBeLeftOut('A local date, today or later. The default is today.')
  @IsDay()
  from?: string;
}

export class Cancellation {
  @IsOneOf(['now', 'periodEnd'])
  at!: 'now' | 'periodEnd';
}
