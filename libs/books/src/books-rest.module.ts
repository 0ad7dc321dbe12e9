import { Module } from '@nestjs/common';
import { BooksModule } from './books.module.js';
import { CreditNotesController } from './credit-notes/credit-notes.controller.js';
import { ImportModule } from './import/import.module.js';
import { InvoicesController } from './invoices/invoices.controller.js';
import { BOOKKEEPING_CONTROLLERS } from './journal/bookkeeping.js';
import { InvoicePaymentsController } from './payments/payments.controller.js';
import { SubscriptionsController } from './subscriptions/subscriptions.controller.js';

/** The routes under `/v1/books`. Needs `TenancyRestModule`. */
@Module({
  imports: [BooksModule, ImportModule],
  controllers: [
    ...BOOKKEEPING_CONTROLLERS,
    SubscriptionsController,
    InvoicesController,
    InvoicePaymentsController,
    CreditNotesController,
  ],
})
export class BooksRestModule {}
