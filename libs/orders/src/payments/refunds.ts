import { Injectable } from '@nestjs/common';
import { Notices } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Conflict } from '#foundation';
import type { Cancellation, Order } from '../orders/order.js';
import { Orders } from '../orders/orders.js';
import { isLegal, ORDER_CHANGES } from '../state-changes.js';
import { PaymentChanges, stuckCause } from './payment-changes.js';
import { MANUAL } from './payment.js';
import { askAgainAt, type StoredPayment } from './payments.sql.js';

const REFUND_OWED = { kind: 'refund-owed', subject: 'orders' };

/** A refund that is owed is always either the sweep's to make, or a person's, with a notice. */
@Injectable()
export class Refunds {
  constructor(
    private readonly changes: PaymentChanges,
    private readonly orders: Orders,
    private readonly notices: Notices,
  ) {}

  async cancelOrder(tx: EntityManager, id: string, cancellation: Cancellation = {}): Promise<Order> {
    const payment = await this.changes.lock(tx, (await this.orders.get(tx, id)).paymentId);
    const order = await this.orders.get(tx, id);
    if (!isLegal(ORDER_CHANGES.cancel, order.state)) return order;
    await this.orders.cancel(tx, order, cancellation);
    await this.owe(tx, payment, `its order ${order.id} was cancelled`);
    return this.orders.get(tx, id);
  }

  /** Records that a refund which was left to a person has been made. */
  async recordByHand(tx: EntityManager, paymentId: string): Promise<void> {
    const payment = await this.changes.lock(tx, paymentId);
    if (payment.state === 'refunded') return;
    if (payment.state === 'accepted')
      throw new Conflict('This payment was accepted, so no refund is owed. Cancel its order first.');
    if (payment.state !== 'refund_owed') throw new Conflict(`This payment is ${payment.state}, so no refund is owed`);
    if (payment.askAt) throw new Conflict(`This refund is being made through ${payment.provider}`);
    await this.markMade(tx, payment);
  }

  // The rest take a payment that was read under its checkout's lock.

  async owe(tx: EntityManager, payment: StoredPayment, reason: string): Promise<void> {
    const owed = await this.changes.apply(tx, payment, 'owe');
    if (owed.amount === 0) await this.markMade(tx, owed);
    else if (owed.provider === MANUAL) await this.leaveToPerson(tx, owed, reason);
  }

  async leaveToPerson(tx: EntityManager, payment: StoredPayment, reason: string): Promise<void> {
    const { id, reference, amount, currency } = payment;
    if (payment.askAt) {
      await askAgainAt(tx, id, null, null);
      await this.notices.clear(tx, stuckCause(payment));
    }
    const message =
      `The payment ${reference} (${amount} minor units of ${currency}) is owed back: ${reason}. ` +
      `Unless it has been already, refund it where it was taken. Then POST /v1/payments/${id}/refund.`;
    await this.notices.raise(tx, { ...REFUND_OWED, ref: id, message });
  }

  async markMade(tx: EntityManager, payment: StoredPayment): Promise<void> {
    await this.changes.apply(tx, payment, 'refund');
    await this.notices.clear(tx, { ...REFUND_OWED, ref: payment.id });
    if (payment.orderId) await this.orders.markRefunded(tx, await this.orders.get(tx, payment.orderId));
  }
}
