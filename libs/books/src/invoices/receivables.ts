import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { localDate, Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, NotFound, requireId } from '#foundation';
import type { Agreement } from '../billing/agreement.js';
import { readAgreement, stopCorrecting } from '../subscriptions/subscriptions.sql.js';
import { invoiceEvent } from './invoice-event.js';
import type { Dated, Invoice } from './invoice.js';
import { lockInvoices, storeInvoice } from './invoices.sql.js';
import type { Issue } from './issuer.js';

/** What every change to a stored invoice begins and ends with. */
@Injectable()
export class Receivables {
  constructor(
    private readonly schedules: Schedules,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Locks an invoice that is in one of these states, and settles the date of the change. */
  async lock(tx: EntityManager, id: string, states: Invoice['state'][], given: Dated): Promise<Issue> {
    const [invoice] = await lockInvoices(tx, [requireId('invoice', id)]);
    if (!invoice) throw new NotFound('invoice', id);
    const { state, issuedOn } = invoice;
    if (!states.includes(state))
      throw new Conflict(`The invoice's state is ${state}, and must be ${states.join(' or ')}`, { state });
    const agreement = (await readAgreement(tx, invoice.subscriptionId)) as Agreement;
    const today = localDate(this.clock.now(), agreement.timing.timeZone);
    const date = given.date ?? today;
    if (date > today) throw new InvalidInput('date', `must not be after today, ${today}`);
    if (issuedOn && date < issuedOn)
      throw new InvalidInput('date', `must not be before the invoice's own, ${issuedOn}`);
    return { invoice, agreement, date };
  }

  /** Stores the changed invoice with its event. Its reminders stop once nothing is owed. */
  async record(tx: EntityManager, invoice: Invoice, verb: string, details: object = {}): Promise<Invoice> {
    const wasOpen = invoice.state === 'issued';
    const isVoid = invoice.state === 'void';
    const balance = isVoid ? 0 : invoice.total - invoice.paid - invoice.credited;
    const changed: Invoice = { ...invoice, balance, state: isVoid ? 'void' : balance === 0 ? 'paid' : 'issued' };
    await storeInvoice(tx, changed);
    // Days that are no longer charged must not be taken back again by a later pause or cancellation.
    if (isVoid || invoice.credited === invoice.total)
      await stopCorrecting(tx, invoice.subscriptionId, invoice.periodStart);
    if (balance <= 0) await this.schedules.removeByOwner(tx, { type: 'invoice', id: invoice.id });
    const settled = wasOpen && balance === 0 ? [invoiceEvent('paid', changed)] : [];
    await this.ledger.append(tx, [invoiceEvent(verb, changed, details), ...settled]);
    return changed;
  }
}
