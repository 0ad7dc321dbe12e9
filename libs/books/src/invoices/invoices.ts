import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Conflict, NotFound, pageById, requireId, type Page } from '#foundation';
import { Journal } from '../journal/journal.js';
import { invoiceEvent } from './invoice-event.js';
import type { Dated, Invoice, InvoiceQuery } from './invoice.js';
import { listInvoices, readInvoice, storeInvoice } from './invoices.sql.js';
import { Issuer } from './issuer.js';
import { Receivables } from './receivables.js';

@Injectable()
export class Invoices {
  constructor(
    private readonly receivables: Receivables,
    private readonly issuer: Issuer,
    private readonly journal: Journal,
    private readonly ledger: Ledger,
  ) {}

  async get(tx: EntityManager, id: string): Promise<Invoice> {
    const invoice = await readInvoice(tx, requireId('invoice', id));
    if (!invoice) throw new NotFound('invoice', id);
    return invoice;
  }

  /** In order of their periods. */
  list(tx: EntityManager, query: InvoiceQuery = {}): Promise<Page<Invoice>> {
    return pageById(query, (afterId, count) => listInvoices(tx, query, afterId, count));
  }

  /** Gives a draft the workspace's next number, and posts it. */
  async issue(tx: EntityManager, id: string, given: Dated = {}): Promise<Invoice> {
    const draft = await this.receivables.lock(tx, id, ['draft'], given);
    await this.issuer.issue(tx, [draft]);
    await storeInvoice(tx, draft.invoice);
    await this.ledger.append(tx, [invoiceEvent('issued', draft.invoice)]);
    return draft.invoice;
  }

  /** Reverses its entry. It keeps its number, and its period is not billed again. */
  async void(tx: EntityManager, id: string, given: Dated = {}): Promise<Invoice> {
    const { invoice, date } = await this.receivables.lock(tx, id, ['draft', 'issued'], given);
    if (invoice.paid !== 0 || invoice.credited !== 0) {
      throw new Conflict('An invoice with payments or credit notes cannot be voided: give a credit note for the rest');
    }
    const { entryId, number } = invoice;
    if (entryId) await this.journal.reverse(tx, [{ entryId, date, memo: `Invoice ${number} voided` }]);
    return this.receivables.record(tx, { ...invoice, state: 'void' }, 'voided');
  }
}
