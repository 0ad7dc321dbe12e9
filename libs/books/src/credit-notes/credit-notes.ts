import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, newId, pageById, type Page } from '#foundation';
import { shareOf } from '../billing/charges.js';
import type { ByInvoice } from '../invoices/invoice.js';
import { takeNumbers } from '../invoices/invoices.sql.js';
import { Receivables } from '../invoices/receivables.js';
import { Journal } from '../journal/journal.js';
import type { CreditNote, NewCreditNote } from './credit-note.js';
import { insertCreditNote, listCreditNotes } from './credit-notes.sql.js';

@Injectable()
export class CreditNotes {
  constructor(
    private readonly receivables: Receivables,
    private readonly journal: Journal,
    private readonly clock: Clock,
  ) {}

  /** Takes back part or all of an issued invoice, with its share of the tax. */
  async create(tx: EntityManager, invoiceId: string, given: NewCreditNote): Promise<CreditNote> {
    const { invoice, date } = await this.receivables.lock(tx, invoiceId, ['issued', 'paid'], given);
    const { amount, reason } = given;
    const { total, currency } = invoice;
    const left = Math.max(0, total - invoice.credited);
    if (amount > left) throw new Conflict(`The amount is more than the ${left} that is left to credit`);
    const credited = invoice.credited + amount;
    const tax = shareOf(invoice.tax, credited, total) - shareOf(invoice.tax, invoice.credited, total);

    const createdAt = this.clock.now();
    const number = await takeNumbers(tx, 'credit-note', 1);
    const note = {
      id: newId(createdAt),
      invoiceId: invoice.id,
      number,
      reason,
      date,
      amount,
      tax,
      currency,
      createdAt,
    };
    await insertCreditNote(tx, note);
    await this.journal.post(tx, [
      {
        date,
        currency,
        memo: `Credit note ${number} for invoice ${invoice.number}: ${reason}`,
        source: { type: 'credit-note', id: note.id },
        lines: [
          { role: 'revenue', debit: amount - tax },
          { role: 'tax', debit: tax },
          { role: 'receivable', credit: amount },
        ],
      },
    ]);
    await this.receivables.record(tx, { ...invoice, credited }, 'credited', { creditNoteId: note.id, amount });
    return note;
  }

  list(tx: EntityManager, query: ByInvoice = {}): Promise<Page<CreditNote>> {
    return pageById(query, (afterId, count) => listCreditNotes(tx, query, afterId, count));
  }
}
