import { Injectable } from '@nestjs/common';
import type { CandidateQuery, Discovery, Pass, PassBatch, PassPreparation } from 'tickwork/scheduling';
import { Orders } from '../orders/orders.js';
import { ordersOf } from '../orders/orders.sql.js';
import { Refunds } from '../payments/refunds.js';
import { ProviderRefused, type Refund } from '../providers/payment-provider.js';
import { candidates, DUE } from './due.sql.js';
import { INQUIRY_OPTIONS, Inquiries, type Answers } from './inquiries.js';

type RefundOutcome = Pick<Refund, 'state'> & { reason?: string };

/** Fulfils the orders that are only paid, and makes the refunds that are owed. Its ids are those of payments. */
@Injectable()
export class ResumeOrders implements Pass<Answers<RefundOutcome>> {
  readonly name = 'resume-orders';
  readonly options = INQUIRY_OPTIONS;

  constructor(
    private readonly inquiries: Inquiries,
    private readonly orders: Orders,
    private readonly refunds: Refunds,
  ) {}

  discover({ now }: Discovery): CandidateQuery {
    return candidates([DUE.unfulfilledOrders, DUE.unmadeRefunds], now);
  }

  prepare(page: PassPreparation): Promise<Answers<RefundOutcome>> {
    return this.inquiries.ask<RefundOutcome>(page, 'refund_owed', async (payment, account, signal) => {
      const { id: paymentId, sessionId, reference, amount, currency } = payment;
      const request = { paymentId, sessionId: sessionId!, reference: reference!, amount, currency };
      // A provider forgets idempotency keys, so only looking first keeps a late retry from paying twice.
      const earlier = await account().findRefund(request, signal);
      if (earlier) return earlier;
      try {
        return await account().refund(request, signal);
      } catch (error) {
        if (!(error instanceof ProviderRefused)) throw error;
        return (await account().findRefund(request, signal)) ?? { state: 'failed', reason: error.message };
      }
    });
  }

  async apply(batch: PassBatch<Answers<RefundOutcome>>): Promise<number> {
    const { tx, ids } = batch;
    // This locks the checkouts of all of `ids`.
    const refunds = await this.inquiries.apply(batch, 'refund_owed', async (payment, { state, reason }) => {
      if (state === 'succeeded') await this.refunds.markMade(tx, payment);
      if (state === 'failed') {
        await this.refunds.leaveToPerson(
          tx,
          payment,
          `its refund failed at ${payment.provider}${reason ? ` (${reason})` : ''}`,
        );
      }
      return state !== 'pending';
    });
    const unfulfilled = (await ordersOf(tx, 'payment_id', ids)).filter(({ state }) => state === 'paid');
    for (const order of unfulfilled) await this.orders.fulfil(tx, order);
    return refunds + unfulfilled.length;
  }
}
