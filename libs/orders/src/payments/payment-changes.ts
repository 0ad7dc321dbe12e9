import { Injectable } from '@nestjs/common';
import { Ledger, type NewEvent } from 'tickwork/metadata';
import { Notices, type Cause } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, newId, NotFound, requireId } from '#foundation';
import type { Checkout } from '../checkouts/checkout.js';
import { lockCheckoutsOf, notePayment } from '../checkouts/checkouts.sql.js';
import { PAYMENT_CHANGES, requireLegal } from '../state-changes.js';
import { MANUAL, type Payment } from './payment.js';
import { insertPayment, readStoredPayments, savePayment, type StoredPayment } from './payments.sql.js';

type ChangeName = keyof typeof PAYMENT_CHANGES;

/** The only writer of a payment's state. It keeps the ledger, the checkout and the notices in step. */
@Injectable()
export class PaymentChanges {
  constructor(
    private readonly ledger: Ledger,
    private readonly notices: Notices,
    private readonly clock: Clock,
  ) {}

  /** Reads a payment under its checkout's lock, which each change needs. */
  async lock(tx: EntityManager, id: string): Promise<StoredPayment> {
    await lockCheckoutsOf(tx, [requireId('payment', id)]);
    const [payment] = await readStoredPayments(tx, [id]);
    if (!payment) throw new NotFound('payment', id);
    return payment;
  }

  /** A manual payment is pending only within its own transaction, so its start is not told. */
  async start(
    tx: EntityManager,
    { id: checkoutId, total: amount, currency, expiresAt }: Checkout,
    how: Pick<StoredPayment, 'provider' | 'sessionRequest' | 'askAt'>,
  ): Promise<StoredPayment> {
    const now = this.clock.now();
    const payment: StoredPayment = {
      ...{ id: newId(now), checkoutId, amount, currency, state: PAYMENT_CHANGES.start.to, ...how },
      ...{ createdAt: now, changedAt: now, payableUntil: expiresAt },
      ...{ reference: null, url: null, orderId: null, sessionId: null, failingSince: null, notified: null },
    };
    await insertPayment(tx, payment);
    if (payment.provider !== MANUAL) {
      await notePayment(tx, checkoutId, 'pending');
      await this.ledger.append(tx, [eventOf('start', payment)]);
    }
    return payment;
  }

  async apply(tx: EntityManager, payment: StoredPayment, name: Exclude<ChangeName, 'start'>): Promise<StoredPayment> {
    const now = this.clock.now();
    const isHosted = payment.provider !== MANUAL;
    const state = requireLegal(PAYMENT_CHANGES[name], payment.state);
    const changed = { ...payment, state, askAt: isHosted && name === 'owe' ? now : null, changedAt: now };
    await savePayment(tx, changed);
    await this.ledger.append(tx, [eventOf(name, changed)]);
    if (name === 'accept') await notePayment(tx, payment.checkoutId, 'accepted');
    else if (isHosted && payment.state === 'pending') await notePayment(tx, payment.checkoutId, 'none');
    if (isHosted) await this.notices.clear(tx, stuckCause(payment));
    return changed;
  }
}

export function stuckCause({ id, provider }: Payment): Omit<Cause, 'message'> {
  return { kind: 'payment-stuck', subject: provider, ref: id };
}

function eventOf(change: ChangeName, { id, checkoutId, provider, reference, amount, currency }: Payment): NewEvent {
  return {
    type: PAYMENT_CHANGES[change].event,
    data: { paymentId: id, checkoutId, provider, reference, amount, currency },
  };
}
