import { ApiProperty } from '@nestjs/swagger';
import { IsString } from 'class-validator';
import { IsAmount, IsCurrency, IsId, IsListOf, IsOneOf, IsText, IsWholeNumber, MayBeLeftOut } from '#foundation';
import { Grant } from '../entitlements/grant.js';
import { MAX_QUANTITY } from '../products/product.js';
import { CHECKOUT_STATES, type CheckoutState } from '../state-changes.js';

const PAYMENT_PROGRESS = ['none', 'pending', 'accepted'] as const;

export class NewItem {
  @IsId()
  productId!: string;

  @IsWholeNumber(1, MAX_QUANTITY)
  quantity!: number;
}

export class NewCheckout {
  @IsText()
  customerRef!: string;

  @IsListOf(NewItem, 100)
  items!: NewItem[];

  @MayBeLeftOut('Any future instant within 30 days. The default is in 30 minutes.')
  @ApiProperty({ format: 'date-time' })
  @IsString()
  expiresAt?: string;
}

export class Item extends NewItem {
  @IsAmount()
  unitAmount!: number;

  @ApiProperty({ type: Grant, nullable: true })
  entitlement!: Grant | null;
}

export class Checkout {
  @IsId()
  id!: string;

  @IsText()
  customerRef!: string;

  @IsOneOf(CHECKOUT_STATES)
  state!: CheckoutState;

  /** A checkout expires only while this is `none`. */
  @IsOneOf(PAYMENT_PROGRESS)
  payment!: (typeof PAYMENT_PROGRESS)[number];

  @ApiProperty({ type: [Item] })
  items!: Item[];

  @IsAmount()
  total!: number;

  @IsCurrency()
  currency!: string;

  @ApiProperty()
  expiresAt!: Date;

  @ApiProperty()
  createdAt!: Date;
}
