import { ApiProperty } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsCurrency, IsId, IsOneOf, MayBeLeftOut } from '#foundation';
import { IsDay } from '../journal/fields.js';
import { Customer, Line } from '../subscriptions/subscription.js';

const STATES = ['draft', 'issued', 'paid', 'void'] as const;

export class InvoiceLine extends Line {
  @IsDay()
  periodStart!: string;

  @ApiProperty({ format: 'date', description: 'Exclusive.' })
  periodEnd!: string;

  @ApiProperty({ type: 'integer', description: 'For these days, before tax. Negative where it takes a charge back.' })
  amount!: number;
}

export class Charges {
  @IsDay()
  periodStart!: string;

  @ApiProperty({ format: 'date', description: 'Exclusive.' })
  periodEnd!: string;

  @ApiProperty({ type: [InvoiceLine] })
  lines!: InvoiceLine[];

  @ApiProperty({ type: 'integer' })
  tax!: number;

  @ApiProperty({ type: 'integer', description: 'With tax, in minor units. Negative if it is owed to the customer.' })
  total!: number;
}

export class Bill extends Charges {
  @ApiProperty({ format: 'date', description: 'The day on which it is prepared.' })
  date!: string;
}

export class Invoice extends Charges {
  @IsId()
  id!: string;

  @IsId()
  subscriptionId!: string;

  @ApiProperty({ type: 'integer', nullable: true, description: 'Taken when it is issued.' })
  number!: number | null;

  @IsOneOf(STATES)
  state!: (typeof STATES)[number];

  @ApiProperty({ type: String, format: 'date', nullable: true })
  issuedOn!: string | null;

  @ApiProperty({ type: String, format: 'date', nullable: true })
  dueOn!: string | null;

  @ApiProperty({ type: String, format: 'uuid', nullable: true, description: 'The journal entry that issued it.' })
  entryId!: string | null;

  @ApiProperty()
  customer!: Customer;

  @IsCurrency()
  currency!: string;

  @ApiProperty({ type: 'integer', description: 'Payments less refunds.' })
  paid!: number;

  @ApiProperty({ type: 'integer', description: 'The sum of its credit notes.' })
  credited!: number;

  @ApiProperty({ type: 'integer', description: 'What the customer still owes. Zero unless the state is issued.' })
  balance!: number;

  @ApiProperty()
  createdAt!: Date;
}

export class InvoiceQuery extends PageQuery {
  @MayBeLeftOut()
  @IsId()
  subscriptionId?: string;

  @MayBeLeftOut()
  @IsOneOf(STATES)
  state?: Invoice['state'];
}

export class ByInvoice extends PageQuery {
  @MayBeLeftOut()
  @IsId()
  invoiceId?: string;
}

export class Dated {
  @MayBeLeftOut("The day on which it is posted. The default is today, in the subscription's zone.")
  @IsDay()
  date?: string;
}
