import { ApiProperty, OmitType } from '@nestjs/swagger';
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
