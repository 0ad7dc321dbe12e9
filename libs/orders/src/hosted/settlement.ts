import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { Checkouts } from '../checkouts/checkouts.js';
import type { Order } from '../orders/order.js';
import { Orders } from '../orders/orders.js';
import { ordersOf } from '../orders/orders.sql.js';
import { PaymentChanges } from '../payments/payment-changes.js';
import { Payments } from '../payments/payments.js';
import type { StoredPayment } from '../payments/payments.sql.js';
import { takeNotified } from '../providers/inbox.sql.js';
import type { Session } from '../providers/payment-provider.js';
import { isLegal, PAYMENT_CHANGES } from '../state-changes.js';

/** Turns what a provider says of a session into changes, whoever brings the news and however often. */
@Injectable()
export class Settlement {
  constructor(
    private readonly doors: Doors,
    private readonly checkouts: Checkouts,
    private readonly payments: Payments,
    private readonly changes: PaymentChanges,
    private readonly orders: Orders,
  ) {}

  /**
   * Settles a payment, then makes and fulfils its order. The money commits first and alone, so that it is on record
   * whatever happens to the rest. The sweep takes up any step that is cut off.
   */
  async carryThrough(workspaceId: string, paymentId: string, session?: Session): Promise<Order | undefined> {
    const { checkoutId } = await this.doors.workspace(workspaceId, async (tx) => {
      const payment = await this.changes.lock(tx, paymentId);
      await this.settle(tx, payment, session);
      return payment;
    });
    return this.finish(workspaceId, checkoutId);
  }

  /** Answers with the checkout's order, which it first makes and fulfils if that is due. */
  async finish(workspaceId: string, checkoutId: string): Promise<Order | undefined> {
    const underLock = (
      step: (tx: EntityManager, order?: Order) => Promise<Order | undefined>,
    ): Promise<Order | undefined> =>
      this.doors.workspace(workspaceId, async (tx) => {
        await this.checkouts.get(tx, checkoutId, { lock: true });
        return step(tx, (await ordersOf(tx, 'checkout_id', [checkoutId]))[0]);
      });
    const placed = await underLock(async (tx, order) => order ?? (await this.orders.place(tx, [checkoutId]))[0]);
    if (placed?.state !== 'paid') return placed;
    return underLock(async (tx, order) => (order?.state === 'paid' ? this.orders.fulfil(tx, order) : order));
  }

  /** Applies `seen` and the inbox to a payment that was read under its checkout's lock. Answers whether it changed. */
  async settle(tx: EntityManager, payment: StoredPayment, seen?: Session): Promise<boolean> {
    const notified = payment.sessionId === null ? [] : await takeNotified(tx, payment.provider, payment.sessionId);
    const sessions = seen ? [seen, ...notified] : notified;
    const paid = sessions.find(({ state }) => state === 'paid');
    if (!paid) return sessions.some(({ state }) => state === 'expired') && this.giveUp(tx, payment);
    if (!isLegal(PAYMENT_CHANGES.accept, payment.state)) return false;

    const { id, reference = id, amount, currency } = paid;
    const checkout = await this.checkouts.get(tx, payment.checkoutId);
    await this.payments.take(tx, checkout, { ...payment, reference, amount, currency });
    return true;
  }

  /** Ends a pending payment with no money taken. Answers whether it was pending. */
  async giveUp(tx: EntityManager, payment: StoredPayment): Promise<boolean> {
    if (payment.state !== 'pending') return false;
    await this.changes.apply(tx, payment, 'expire');
    return true;
  }
}
