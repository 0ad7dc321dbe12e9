import { Module } from '@nestjs/common';
import { BooksModule } from '../books.module.js';
import { ImportController } from './import.controller.js';
import { SubscriptionImport } from './subscription-import.js';

@Module({ imports: [BooksModule], controllers: [ImportController], providers: [SubscriptionImport] })
export class ImportModule {}
