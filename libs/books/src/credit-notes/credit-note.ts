import { ApiProperty } from '@nestjs/swagger';
import { IsCurrency, IsId, IsText, IsWholeNumber, MAX_AMOUNT } from '#foundation';
import { Dated } from '../invoices/invoice.js';

export class NewCreditNote extends Dated {
  @IsWholeNumber(1, MAX_AMOUNT, { unit: 'minor units, with tax', example: 1250 })
  amount!: number;

  @IsText(400)
  reason!: string;
}

export class CreditNote extends NewCreditNote {
  @IsId()
  id!: string;

  @IsId()
  invoiceId!: string;

  @ApiProperty({ type: 'integer', description: 'Credit notes have a gapless series of their own.' })
  number!: number;

  @ApiProperty({ type: 'integer', description: 'The part of the amount that is tax.' })
  tax!: number;

  @IsCurrency()
  currency!: string;

  @ApiProperty()
  createdAt!: Date;
}
