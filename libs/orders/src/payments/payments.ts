import { Injectable } from '@nestjs/common';
import { Ledger, type NewEvent } from 'tickwork/metadata';
import { Notices, type Cause } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, newId, NotFound, pageById, requireId, type Page } from '#foundation';
import type { Checkout } from '../checkouts/checkout.js';
import { Checkouts } from '../checkouts/checkouts.js';
import { Orders } from '../orders/orders.js';
import type { NewPayment, Payment, PaymentQuery } from './payment.js';
import { findManualPayment, insertManualPayment, listPayments, markRefunded, readPayment } from './payments.sql.js';

const REFUND_OWED = { kind: 'refund-owed', subject: 'orders' };

@Injectable()
export class Payments {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly orders: Orders,
    private readonly ledger: Ledger,
    private readonly notices: Notices,
    private readonly clock: Clock,
  ) {}

  /** The money has been taken already, so it ends as an order or, if the checkout is over, as a refund owed. */
  async record(tx: EntityManager, checkoutId: string, { reference, amount, currency }: NewPayment): Promise<Payment> {
    const checkout = await this.checkouts.get(tx, checkoutId, { lock: true });
    if (currency !== checkout.currency)
      throw new InvalidInput('currency', `must be the checkout's, ${checkout.currency}`);
    if (amount !== checkout.total) throw new InvalidInput('amount', `must be the checkout's total, ${checkout.total}`);
    const earlier = await findManualPayment(tx, checkout.id, reference);
    if (earlier) return earlier;

    const now = this.clock.now();
    const state = checkout.state === 'open' ? 'accepted' : 'refund_owed';
    const payment: Payment = {
      id: newId(now),
      checkoutId: checkout.id,
      reference,
      amount,
      currency,
      state,
      orderId: null,
      createdAt: now,
    };
    await insertManualPayment(tx, payment);
    await this.ledger.append(tx, [eventOf(payment)]);
    if (state === 'accepted') payment.orderId = (await this.orders.fulfil(tx, checkout, payment.id)).id;
    else await this.notices.raise(tx, refundOwed(payment, checkout));
    return payment;
  }

  /** Records that a refund which was owed has been made elsewhere, and so ends its notice. */
  async recordRefund(tx: EntityManager, id: string): Promise<Payment> {
    const refunded = await markRefunded(tx, requireId('payment', id));
    if (refunded) {
      await this.ledger.append(tx, [eventOf(refunded)]);
      await this.notices.clear(tx, { ...REFUND_OWED, ref: refunded.id });
    }
    const payment = refunded ?? (await this.get(tx, id));
    if (payment.state !== 'refunded') throw new Conflict('This payment made an order, so no refund is owed');
    return payment;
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

function eventOf({ id, checkoutId, reference, amount, currency, state }: Payment): NewEvent {
  return {
    type: `payment.${state.replace('_', '-')}`,
    data: { paymentId: id, checkoutId, reference, amount, currency },
  };
}

function refundOwed({ id, reference, amount, currency }: Payment, checkout: Checkout): Cause {
  return {
    ...REFUND_OWED,
    ref: id,
    message:
      `The payment ${reference} (${amount} minor units of ${currency}) came when checkout ${checkout.id} was already ` +
      `${checkout.state}. Refund it where it was taken, then POST /v1/payments/${id}/refund.`,
  };
}
