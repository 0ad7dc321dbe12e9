import { ApiProperty, OmitType, PartialType, PickType } from '@nestjs/swagger';
import { IsAmount, IsCurrency, IsId, IsShaped, IsText, IsWholeNumber, MayBeLeftOut } from '#foundation';
import { Grant } from '../entitlements/grant.js';

export const MAX_QUANTITY = 1_000_000_000;

export class NewProduct {
  @IsText()
  sku!: string;

  @IsText()
  name!: string;

  @IsAmount()
  price!: number;

  @IsCurrency()
  currency!: string;

  @MayBeLeftOut('Without it, the product never runs out.')
  @IsWholeNumber(0, MAX_QUANTITY)
  stock?: number;

  @MayBeLeftOut()
  @IsShaped(Grant)
  entitlement?: Grant;
}

/** Checkouts that are open keep the terms they have. An `entitlement` of null removes it. */
export class ProductChange extends PartialType(PickType(NewProduct, ['name', 'price', 'currency', 'entitlement'])) {}

export class Restock {
  /** Below zero, it writes stock off. */
  @IsWholeNumber(-MAX_QUANTITY, MAX_QUANTITY)
  quantity!: number;
}

export class Product extends OmitType(NewProduct, ['stock', 'entitlement']) {
  @IsId()
  id!: string;

  @ApiProperty({ type: 'integer', nullable: true, description: 'Not yet sold. Null if it never runs out.' })
  stock!: number | null;

  @ApiProperty({ type: 'integer', nullable: true, description: 'The stock that no open checkout has reserved.' })
  available!: number | null;

  @ApiProperty({ type: Grant, nullable: true })
  entitlement!: Grant | null;

  @ApiProperty()
  createdAt!: Date;
}
