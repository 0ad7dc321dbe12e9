export { PrepareBillingHandler } from './billing/prepare-billing.handler.js';
export { BooksRestModule } from './books-rest.module.js';
export { BooksModule } from './books.module.js';
export type { Invoice, InvoiceQuery } from './invoices/invoice.js';
export { Invoices } from './invoices/invoices.js';
export type { Customer, Line, NewSubscription, Subscription } from './subscriptions/subscription.js';
export { Subscriptions } from './subscriptions/subscriptions.js';
