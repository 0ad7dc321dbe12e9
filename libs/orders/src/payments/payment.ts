import { ApiProperty, OmitType } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsAmount, IsCurrency, IsId, IsOneOf, IsText, MayBeLeftOut } from '#foundation';
import { PAYMENT_STATES, type PaymentState } from '../state-changes.js';

export const MANUAL = 'manual';

export class NewPayment {
  @IsText()
  reference!: string;

  @IsAmount()
  amount!: number;

  @IsCurrency()
  currency!: string;
}

export class Payment extends OmitType(NewPayment, ['reference']) {
  @IsId()
  id!: string;

  @IsId()
  checkoutId!: string;

  @IsText()
  provider!: string;

  @ApiProperty({ type: String, nullable: true, description: 'Null until money has been taken.' })
  reference!: string | null;

  @ApiProperty({ type: String, nullable: true, description: 'Where the customer pays, while it is pending.' })
  url!: string | null;

  @IsOneOf(PAYMENT_STATES)
  state!: PaymentState;

  @ApiProperty({
    type: String,
    format: 'uuid',
    nullable: true,
    description: 'Null unless it has made an order.',
  })
  orderId!: string | null;

  @ApiProperty()
  createdAt!: Date;
}

export class PaymentQuery extends PageQuery {
  @MayBeLeftOut()
  @IsId()
  checkoutId?: string;

  @MayBeLeftOut()
  @IsOneOf(PAYMENT_STATES)
  state?: PaymentState;
}
