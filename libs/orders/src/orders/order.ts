import { ApiProperty, PickType } from '@nestjs/swagger';
import { PageQuery } from 'tickwork/tenancy';
import { IsId, MayBeLeftOut } from '#foundation';
import { Checkout } from '../checkouts/checkout.js';

export class Order extends PickType(Checkout, ['id', 'customerRef', 'items', 'total', 'currency', 'createdAt']) {
  @IsId()
  checkoutId!: string;

  @IsId()
  paymentId!: string;

  @ApiProperty({ enum: ['fulfilled'] })
  state!: 'fulfilled';
}

export class OrderQuery extends PageQuery {
  @MayBeLeftOut()
  @IsId()
  checkoutId?: string;
}
