import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { NotFound, pageById, requireId, type Page } from '#foundation';
import type { Invoice, InvoiceQuery } from './invoice.js';
import { listInvoices, readInvoice } from './invoices.sql.js';

@Injectable()
export class Invoices {
  async get(tx: EntityManager, id: string): Promise<Invoice> {
    const invoice = await readInvoice(tx, requireId('invoice', id));
    if (!invoice) throw new NotFound('invoice', id);
    return invoice;
  }

  /** In order of their periods. */
  list(tx: EntityManager, query: InvoiceQuery = {}): Promise<Page<Invoice>> {
    return pageById(query, (afterId, count) => listInvoices(tx, query, afterId, count));
  }
}
