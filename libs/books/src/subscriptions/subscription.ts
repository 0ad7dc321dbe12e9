import { ApiProperty } from '@nestjs/swagger';
import { isISO8601 } from 'class-validator';
import { IsAmount, IsCurrency, IsListOf, IsShaped, IsText, IsWholeNumber, MayBeLeftOut, Satisfies } from '#foundation';

function isLocalDate(value: unknown): boolean {
  return typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value) && isISO8601(value, { strict: true });
}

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
}

class SubscriptionTerms {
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
}

export class NewSubscription extends SubscriptionTerms {
  @MayBeLeftOut('A local date. Periods that start before it are not billed.')
  @Satisfies(isLocalDate, 'must be a date that exists, written as YYYY-MM-DD')
  billFrom?: string;
}

export class Subscription extends SubscriptionTerms {
  @ApiProperty({ format: 'uuid' })
  id!: string;

  @ApiProperty({ type: 'integer', description: 'Of one period, in minor units.' })
  total!: number;

  @ApiProperty({ format: 'date', description: 'Exclusive: the start of the next period to bill.' })
  billedThrough!: string;

  @ApiProperty({ format: 'uuid', description: 'The schedule whose runs prepare its invoices.' })
  scheduleId!: string;

  @ApiProperty()
  createdAt!: Date;
}
