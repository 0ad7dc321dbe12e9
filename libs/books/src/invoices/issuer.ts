import { Injectable } from '@nestjs/common';
import { Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import type { Agreement } from '../billing/agreement.js';
import { addDays } from '../billing/periods.js';
import { Journal } from '../journal/journal.js';
import type { Posting } from '../journal/posting.js';
import { RemindOverdueHandler, reminderSchedules } from '../reminders/remind-overdue.handler.js';
import type { Invoice } from './invoice.js';
import { takeNumbers } from './invoices.sql.js';

export interface Issue {
  invoice: Invoice;
  agreement: Agreement;
  date: string;
}

@Injectable()
export class Issuer {
  constructor(
    private readonly journal: Journal,
    private readonly schedules: Schedules,
  ) {}

  /** Posts the drafts, arranges their reminders and numbers them in order. It changes them, and the caller stores them. */
  async issue(tx: EntityManager, issues: Issue[]): Promise<void> {
    if (issues.length === 0) return;
    const entryIds = await this.journal.post(tx, issues.map(postingOf));
    issues.forEach(({ invoice, agreement, date }, index) => {
      invoice.state = invoice.total === 0 ? 'paid' : 'issued';
      invoice.balance = invoice.total;
      invoice.issuedOn = date;
      invoice.dueOn = addDays(date, agreement.paymentTermsDays);
      invoice.entryId = entryIds[index] ?? null;
    });
    const reminders = issues.flatMap(({ invoice, agreement }) => reminderSchedules(invoice, agreement));
    if (reminders.length > 0) await this.schedules.putMany(tx, RemindOverdueHandler, reminders);

    const first = await takeNumbers(tx, 'invoice', issues.length);
    issues.forEach(({ invoice }, index) => (invoice.number = first + index));
  }
}

function postingOf({ invoice: { id, customer, periodStart, currency, tax, total }, date }: Issue): Posting {
  return {
    date,
    currency,
    memo: `Invoice to ${customer.name}, from ${periodStart}`,
    source: { type: 'invoice', id },
    lines: [
      { role: 'receivable', debit: total },
      { role: 'revenue', credit: total - tax },
      { role: 'tax', credit: tax },
    ],
  };
}
