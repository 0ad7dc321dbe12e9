import { ApiProperty } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsAmount, IsCurrency, IsId, IsOneOf, IsText, MayBeLeftOut } from '#foundation';

const STATES = ['accepted', 'refund_owed', 'refunded'] as const;

export type PaymentState = (typeof STATES)[number];

export class NewPayment {
  @IsText()
  reference!: string;

  @IsAmount()
  amount!: number;

  @IsCurrency()
  currency!: string;
}

export class Payment extends NewPayment {
  @IsId()
  id!: string;

  @IsId()
  checkoutId!: string;

  @IsOneOf(STATES)
  state!: PaymentState;

  @ApiProperty({
    type: String,
    format: 'uuid',
    nullable: true,
    description: 'Null if the checkout was no longer open.',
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
  @IsOneOf(STATES)
  state?: PaymentState;
}
