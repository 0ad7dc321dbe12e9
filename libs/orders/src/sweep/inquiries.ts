import { Injectable } from '@nestjs/common';
import { Notices, type PassBatch, type PassOptions, type PassPreparation } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { DAY, groupBy, HOUR, MINUTE, SECOND } from '#foundation';
import { lockCheckoutsOf } from '../checkouts/checkouts.sql.js';
import { stuckCause } from '../payments/payment-changes.js';
import { askAgainAt, postponeProvider, readStoredPayments, type StoredPayment } from '../payments/payments.sql.js';
import { ProviderDown, ProviderRefused, type ProviderAccount } from '../providers/payment-provider.js';
import { Providers, withinDeadline } from '../providers/providers.js';
import type { PaymentState } from '../state-changes.js';

/** A page's calls go out together, so it is small enough for a provider's rate limit. */
export const INQUIRY_OPTIONS: PassOptions = { pageSize: 10, budget: 10 * SECOND };

const NEXT_RUN = 30 * SECOND;
const QUIET_FAILURE = 15 * MINUTE;
// Bank debits, the slowest way to pay, take two weeks.
const QUIET_WAIT = 21 * DAY;

type Answer<Value> = { value: Value } | { failure: ProviderDown | ProviderRefused };

/** By payment. */
export type Answers<Value> = Map<string, Answer<Value>>;

type Question<Value> = (payment: StoredPayment, account: () => ProviderAccount, signal: AbortSignal) => Promise<Value>;

/** How passes talk to providers. A provider's failure is an answer, not an error, so it never leads to quarantine. */
@Injectable()
export class Inquiries {
  constructor(
    private readonly providers: Providers,
    private readonly notices: Notices,
  ) {}

  /** Asks about each of the page's payments that is in `state`, with no connection held. */
  async ask<Value>(page: PassPreparation, state: PaymentState, question: Question<Value>): Promise<Answers<Value>> {
    const accounts = new Map<string, () => ProviderAccount>();
    const payments = await page.read(async (tx) => {
      const awaited = await readAwaited(tx, page.ids, state);
      for (const name of new Set(awaited.map(({ provider }) => provider))) {
        accounts.set(name, await this.providers.accountOrFailure(tx, name));
      }
      return awaited;
    });
    const answerFor = async (payment: StoredPayment): Promise<[string, Answer<Value>]> => {
      try {
        const account = accounts.get(payment.provider)!;
        return [
          payment.id,
          { value: await withinDeadline((signal) => question(payment, account, signal), page.signal) },
        ];
      } catch (error) {
        if (error instanceof ProviderDown || error instanceof ProviderRefused) return [payment.id, { failure: error }];
        throw error;
      }
    };
    return new Map(await Promise.all(payments.map(answerFor)));
  }

  /** Locks the page's checkouts, and acts on each answer whose payment is still in `state`. `act` says if that ended the wait. */
  async apply<Value>(
    { tx, ids, now, prepared }: PassBatch<Answers<Value>>,
    state: PaymentState,
    act: (payment: StoredPayment, value: Value) => Promise<boolean>,
  ): Promise<number> {
    await lockCheckoutsOf(tx, ids);
    const payments = (await readAwaited(tx, ids, state)).filter(({ id }) => prepared.has(id));
    let changed = 0;
    for (const payment of payments) {
      const answer = prepared.get(payment.id)!;
      if ('failure' in answer) await this.noteFailure(tx, payment, answer.failure, now);
      else if (await act(payment, answer.value)) changed++;
      else await this.keepWaiting(tx, payment, now);
    }
    for (const [provider, asked] of groupBy(payments, (payment) => payment.provider)) {
      if (asked.length < INQUIRY_OPTIONS.pageSize! || !asked.every(({ id }) => isDown(prepared.get(id)!))) continue;
      // One page is enough to learn of an outage. Those that were not asked come first next time.
      await postponeProvider(tx, provider, state, now, new Date(now.getTime() + NEXT_RUN - 1));
    }
    return changed;
  }

  private async noteFailure(tx: EntityManager, payment: StoredPayment, failure: Error, now: Date): Promise<void> {
    const since = payment.failingSince ?? now;
    await askAgainAt(tx, payment.id, new Date(now.getTime() + NEXT_RUN), since);
    if (now.getTime() - since.getTime() < QUIET_FAILURE) return;
    await this.raise(tx, payment, `has given no usable answer since ${since.toISOString()} (${failure.message})`);
  }

  /** Asks less often as the wait grows, but always when the checkout's time is up. */
  private async keepWaiting(tx: EntityManager, payment: StoredPayment, now: Date): Promise<void> {
    const waited = now.getTime() - payment.changedAt.getTime();
    const usual = new Date(now.getTime() + Math.min(HOUR, Math.max(NEXT_RUN, waited / 4)));
    const deadline = payment.state === 'pending' ? payment.payableUntil : null;
    const isPayable = deadline !== null && deadline > now;
    await askAgainAt(tx, payment.id, isPayable && deadline < usual ? deadline : usual, null);
    if (waited >= QUIET_WAIT && !isPayable)
      await this.raise(tx, payment, `has not finished since ${payment.changedAt.toISOString()}`);
    else if (payment.failingSince) await this.notices.clear(tx, stuckCause(payment));
  }

  private raise(tx: EntityManager, payment: StoredPayment, trouble: string): Promise<void> {
    const { id, provider, state, checkoutId } = payment;
    const waiting = state === 'pending' ? `The payment ${id} of checkout ${checkoutId}` : `The refund of payment ${id}`;
    const message =
      `${waiting} waits for ${provider}, which ${trouble}. It is still being asked. Check the provider and the ` +
      `workspace's settings for it. To stop waiting, POST /v1/payments/${id}/abandon.`;
    return this.notices.raise(tx, { ...stuckCause(payment), message });
  }
}

async function readAwaited(tx: EntityManager, ids: string[], state: PaymentState): Promise<StoredPayment[]> {
  return (await readStoredPayments(tx, ids)).filter((payment) => payment.state === state && payment.askAt !== null);
}

function isDown(answer: Answer<unknown>): boolean {
  return 'failure' in answer && answer.failure instanceof ProviderDown;
}
