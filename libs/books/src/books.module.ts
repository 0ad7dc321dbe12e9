import { Module } from '@nestjs/common';
import { PrepareBillingHandler } from './billing/prepare-billing.handler.js';
import { Invoices } from './invoices/invoices.js';
import { Journal } from './journal/journal.js';
import { Subscriptions } from './subscriptions/subscriptions.js';

/** Subscriptions, their invoices and the handler that prepares them. Needs `SchedulingModule` and `MetadataModule`. */
@Module({
  providers: [Journal, Subscriptions, Invoices, PrepareBillingHandler],
  exports: [Journal, Subscriptions, Invoices],
})
export class BooksModule {}
