import { ApiProperty } from '@nestjs/swagger';
import { IsCurrency, IsId, IsOneOf, IsText, IsWholeNumber, MAX_AMOUNT } from '#foundation';
import { Dated } from '../invoices/invoice.js';

export class NewInvoicePayment extends Dated {
  @IsText()
  reference!: string;

  @IsWholeNumber(1, MAX_AMOUNT, { unit: 'minor units', example: 1250 })
  amount!: number;

  @IsCurrency()
  currency!: string;
}

export class InvoicePayment extends NewInvoicePayment {
  @IsId()
  id!: string;

  @IsId()
  invoiceId!: string;

  @IsOneOf(['payment', 'refund'])
  kind!: 'payment' | 'refund';

  @ApiProperty()
  createdAt!: Date;
}
