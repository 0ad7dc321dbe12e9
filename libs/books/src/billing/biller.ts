import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { chunks, Clock, newId } from '#foundation';
import { invoiceEvent } from '../invoices/invoice-event.js';
import type { Bill, Invoice } from '../invoices/invoice.js';
import { insertInvoices } from '../invoices/invoices.sql.js';
import { Issuer, type Issue } from '../invoices/issuer.js';
import { storeProgress } from '../subscriptions/subscriptions.sql.js';
import type { Agreement } from './agreement.js';
import { takeBills } from './bills.js';

const INVOICES_PER_STATEMENT = 2000;

@Injectable()
export class Biller {
  constructor(
    private readonly issuer: Issuer,
    private readonly schedules: Schedules,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Bills each locked agreement up to its day, and answers with the number of invoices for each. */
  async bill(tx: EntityManager, due: { agreement: Agreement; day: string }[]): Promise<number[]> {
    const now = this.clock.now();
    const open = [...new Set(due.map(({ agreement }) => agreement))].filter(({ closed }) => !closed);
    const drafts = due.map(({ agreement, day }) =>
      takeBills(agreement, day).map((bill) => draftOf(agreement, bill, now)),
    );
    await storeProgress(tx, open);
    for (const { id, closed } of open) if (closed) await this.schedules.removeByOwner(tx, { type: 'subscription', id });

    const byDate = drafts.flat().sort((a, b) => Number(a.date > b.date) - Number(a.date < b.date));
    for (const chunk of chunks(byDate, INVOICES_PER_STATEMENT)) {
      await this.issuer.issue(
        tx,
        chunk.filter(({ agreement }) => agreement.autoIssue),
      );
      const invoices = chunk.map(({ invoice }) => invoice);
      await insertInvoices(tx, invoices, now);
      await this.ledger.append(
        tx,
        invoices.map((invoice) => invoiceEvent(invoice.state === 'draft' ? 'prepared' : 'issued', invoice)),
      );
    }
    return drafts.map(({ length }) => length);
  }
}

function draftOf(agreement: Agreement, { date, periodStart, periodEnd, lines, tax, total }: Bill, now: Date): Issue {
  const invoice: Invoice = {
    id: newId(new Date(periodStart)),
    subscriptionId: agreement.id,
    number: null,
    state: 'draft',
    periodStart,
    periodEnd,
    issuedOn: null,
    dueOn: null,
    entryId: null,
    customer: agreement.customer,
    currency: agreement.currency,
    lines,
    tax,
    total,
    paid: 0,
    credited: 0,
    balance: 0,
    createdAt: now,
  };
  return { invoice, agreement, date };
}
