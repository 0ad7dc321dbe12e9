import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, NotFound, pageById, requireId, type Page } from '#foundation';
import type { Checkout } from '../checkouts/checkout.js';
import { Checkouts, standingOf } from '../checkouts/checkouts.js';
import { Orders } from '../orders/orders.js';
import { PaymentChanges } from './payment-changes.js';
import { MANUAL, type NewPayment, type Payment, type PaymentQuery } from './payment.js';
import {
  askAboutPendingNow,
  findManualPayment,
  listPayments,
  readPayment,
  type StoredPayment,
} from './payments.sql.js';
import { Refunds } from './refunds.js';

@Injectable()
export class Payments {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly orders: Orders,
    private readonly changes: PaymentChanges,
    private readonly refunds: Refunds,
    private readonly clock: Clock,
  ) {}

  /** The manual provider: records money that was taken elsewhere, and fulfils its order in the same transaction. */
  async record(tx: EntityManager, checkoutId: string, { reference, amount, currency }: NewPayment): Promise<Payment> {
    const checkout = await this.checkouts.get(tx, checkoutId, { lock: true });
    if (currency !== checkout.currency)
      throw new InvalidInput('currency', `must be the checkout's, ${checkout.currency}`);
    if (amount !== checkout.total) throw new InvalidInput('amount', `must be the checkout's total, ${checkout.total}`);
    const earlier = await findManualPayment(tx, checkout.id, reference);
    if (earlier) return earlier;

    const payment = await this.changes.start(tx, checkout, { provider: MANUAL, sessionRequest: null, askAt: null });
    await this.take(tx, checkout, { ...payment, reference });
    for (const order of await this.orders.place(tx, [checkout.id])) await this.orders.fulfil(tx, order);
    return this.get(tx, payment.id);
  }

  /** Money has been taken, so it either pays for the checkout, which the caller has locked, or is owed back. */
  async take(tx: EntityManager, checkout: Checkout, payment: StoredPayment): Promise<void> {
    const standing = standingOf(checkout);
    if (standing !== 'open') return this.refunds.owe(tx, payment, `checkout ${checkout.id} was already ${standing}`);
    if (payment.amount !== checkout.total || payment.currency !== checkout.currency) {
      return this.refunds.owe(tx, payment, `it is not the total of checkout ${checkout.id}`);
    }
    await this.changes.apply(tx, payment, 'accept');
    if (checkout.payment === 'pending') await askAboutPendingNow(tx, checkout.id, this.clock.now());
  }

  /** The way out when a provider will never answer. A pending payment expires, and a refund is left to a person. */
  async abandon(tx: EntityManager, id: string): Promise<Payment> {
    const payment = await this.changes.lock(tx, id);
    if (payment.state === 'pending') await this.changes.apply(tx, payment, 'expire');
    else if (payment.askAt)
      await this.refunds.leaveToPerson(tx, payment, `${payment.provider} is no longer asked to refund it`);
    else if (payment.state === 'accepted' || payment.state === 'refunded') {
      throw new Conflict(`This payment is ${payment.state}, so it waits for no provider`);
    }
    return this.get(tx, id);
  }

  async get(tx: EntityManager, id: string): Promise<Payment> {
    const payment = await readPayment(tx, requireId('payment', id));
    if (!payment) throw new NotFound('payment', id);
    return payment;
  }

  list(tx: EntityManager, query: PaymentQuery = {}): Promise<Page<Payment>> {
    return pageById(query, (afterId, count) => listPayments(tx, query, afterId, count));
  }
}
