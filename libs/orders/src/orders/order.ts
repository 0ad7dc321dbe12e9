import { ApiProperty, PickType } from '@nestjs/swagger';
import { IsBoolean } from 'class-validator';
import { PageQuery } from 'tickwork/tenancy';
import { IsId, IsOneOf, MayBeLeftOut } from '#foundation';
import { Checkout } from '../checkouts/checkout.js';
import { ORDER_STATES, type OrderState } from '../state-changes.js';

export class Order extends PickType(Checkout, ['id', 'customerRef', 'items', 'total', 'currency', 'createdAt']) {
  @IsId()
  checkoutId!: string;

  @IsId()
  paymentId!: string;

  @IsOneOf(ORDER_STATES)
  state!: OrderState;
}

export class Cancellation {
  @MayBeLeftOut('Whether the items can be sold again. By default, only if the order was not yet fulfilled.')
  @ApiProperty({ type: Boolean, required: false })
  @IsBoolean({ message: 'must be true or false' })
  restock?: boolean;
}

export class OrderQuery extends PageQuery {
  @MayBeLeftOut()
  @IsId()
  checkoutId?: string;
}
