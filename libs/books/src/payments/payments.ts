import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, newId, pageById, type Page } from '#foundation';
import type { ByInvoice } from '../invoices/invoice.js';
import { Receivables } from '../invoices/receivables.js';
import { Journal } from '../journal/journal.js';
import type { InvoicePayment, NewInvoicePayment } from './payment.js';
import { findPayment, insertPayment, listPayments } from './payments.sql.js';

const KINDS = {
  payment: { sign: 1, memo: 'Payment', debtor: 'by', event: 'payment-recorded' },
  refund: { sign: -1, memo: 'Refund', debtor: 'to', event: 'refund-recorded' },
};

/** Records money that moved elsewhere. The same reference and amount again answers with the first record. */
@Injectable()
export class InvoicePayments {
  constructor(
    private readonly receivables: Receivables,
    private readonly journal: Journal,
    private readonly clock: Clock,
  ) {}

  pay(tx: EntityManager, invoiceId: string, payment: NewInvoicePayment): Promise<InvoicePayment> {
    return this.record(tx, invoiceId, 'payment', payment);
  }

  /** Pays out a negative balance. */
  refund(tx: EntityManager, invoiceId: string, refund: NewInvoicePayment): Promise<InvoicePayment> {
    return this.record(tx, invoiceId, 'refund', refund);
  }

  list(tx: EntityManager, query: ByInvoice = {}): Promise<Page<InvoicePayment>> {
    return pageById(query, (afterId, count) => listPayments(tx, query, afterId, count));
  }

  private async record(
    tx: EntityManager,
    invoiceId: string,
    kind: InvoicePayment['kind'],
    given: NewInvoicePayment,
  ): Promise<InvoicePayment> {
    const { invoice, date } = await this.receivables.lock(tx, invoiceId, ['issued', 'paid'], given);
    const { reference, amount, currency } = given;
    const { sign, memo, debtor, event } = KINDS[kind];
    if (currency !== invoice.currency) throw new InvalidInput('currency', `must be the invoice's, ${invoice.currency}`);
    const earlier = await findPayment(tx, invoice.id, kind, reference);
    if (earlier?.amount === amount) return earlier;
    if (earlier)
      throw new Conflict(`The ${kind} ${reference} is already recorded, with an amount of ${earlier.amount}`);
    const owed = Math.max(0, sign * invoice.balance);
    if (amount > owed) throw new Conflict(`The amount is more than the ${owed} that is owed ${debtor} the customer`);

    const createdAt = this.clock.now();
    const payment = { id: newId(createdAt), invoiceId: invoice.id, kind, reference, date, amount, currency, createdAt };
    await insertPayment(tx, payment);
    await this.journal.post(tx, [
      {
        date,
        currency,
        memo: `${memo} ${reference} for invoice ${invoice.number}`,
        source: { type: kind, id: payment.id },
        lines: [
          { role: 'cash', debit: sign * amount },
          { role: 'receivable', credit: sign * amount },
        ],
      },
    ]);
    await this.receivables.record(tx, { ...invoice, paid: invoice.paid + sign * amount }, event, {
      paymentId: payment.id,
      reference,
      amount,
    });
    return payment;
  }
}
