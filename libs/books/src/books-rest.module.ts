import { Module } from '@nestjs/common';
import { BooksModule } from './books.module.js';
import { InvoicesController } from './invoices/invoices.controller.js';
import { SubscriptionsController } from './subscriptions/subscriptions.controller.js';

/** The routes under `/v1/books`. Needs `TenancyRestModule`. */
@Module({ imports: [BooksModule], controllers: [SubscriptionsController, InvoicesController] })
export class BooksRestModule {}
