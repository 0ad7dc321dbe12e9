import { Module } from '@nestjs/common';
import { Biller } from './billing/biller.js';
import { PrepareBillingHandler } from './billing/prepare-billing.handler.js';
import { CreditNotes } from './credit-notes/credit-notes.js';
import { Invoices } from './invoices/invoices.js';
import { Issuer } from './invoices/issuer.js';
import { Receivables } from './invoices/receivables.js';
import { BOOKKEEPING_PROVIDERS } from './journal/bookkeeping.js';
import { Journal } from './journal/journal.js';
import { InvoicePayments } from './payments/payments.js';
import { RemindOverdueHandler } from './reminders/remind-overdue.handler.js';
import { SubscriptionChanges } from './subscriptions/subscription-changes.js';
import { Subscriptions } from './subscriptions/subscriptions.js';

/** Subscriptions, their invoices and the handler that prepares them. Needs `SchedulingModule` and `MetadataModule`. */
@Module({
  providers: [
    ...BOOKKEEPING_PROVIDERS,
    Journal,
    Subscriptions,
    Invoices,
    PrepareBillingHandler,
    SubscriptionChanges,
    Biller,
    Issuer,
    Receivables,
    InvoicePayments,
    CreditNotes,
    RemindOverdueHandler,
  ],
  exports: [
    ...BOOKKEEPING_PROVIDERS,
    Journal,
    Subscriptions,
    Invoices,
    SubscriptionChanges,
    InvoicePayments,
    CreditNotes,
  ],
})
export class BooksModule {}
