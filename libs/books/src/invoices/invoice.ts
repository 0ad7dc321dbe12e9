import { ApiProperty } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsAmount, IsCurrency, IsId, MayBeLeftOut } from '#foundation';
import { Customer, Line } from '../subscriptions/subscription.js';

export class Invoice {
  @IsId()
  id!: string;

  @IsId()
  subscriptionId!: string;

  @ApiProperty({ type: 'integer', nullable: true, description: 'A draft has none.' })
  number!: number | null;

  @ApiProperty({ enum: ['draft'] })
  state!: 'draft';

  @ApiProperty({ format: 'date' })
  periodStart!: string;

  @ApiProperty({ format: 'date', description: 'Exclusive.' })
  periodEnd!: string;

  @ApiProperty()
  customer!: Customer;

  @ApiProperty({ type: [Line] })
  lines!: Line[];

  @IsAmount()
  total!: number;

  @IsCurrency()
  currency!: string;

  @ApiProperty()
  createdAt!: Date;
}

export class InvoiceQuery extends PageQuery {
  @MayBeLeftOut()
  @IsId()
  subscriptionId?: string;
}
