import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import {
  Clock,
  InvalidInput,
  newId,
  NotFound,
  pageById,
  requireId,
  totalOf,
  type Page,
  type PageRequest,
} from '#foundation';
import { billingTiming, firstPeriod, MAX_PERIODS_AT_ONCE, periodsDue } from '../billing/periods.js';
import { PrepareBillingHandler } from '../billing/prepare-billing.handler.js';
import type { NewSubscription, Subscription } from './subscription.js';
import { insertSubscription, listSubscriptions, readSubscription } from './subscriptions.sql.js';

@Injectable()
export class Subscriptions {
  constructor(
    private readonly schedules: Schedules,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Saves the subscription and its schedule together. */
  async create(tx: EntityManager, input: NewSubscription): Promise<Subscription> {
    const now = this.clock.now();
    const id = newId(now);
    const { customer, currency, lines } = input;
    const total = totalOf(lines, 'lines');
    const timing = billingTiming(input);
    const first = firstPeriod(timing, input.billFrom);
    if (periodsDue(timing, first.start, now, MAX_PERIODS_AT_ONCE + 1).length > MAX_PERIODS_AT_ONCE) {
      const field = input.billFrom ? 'billFrom' : 'start';
      throw new InvalidInput(field, `lies more than ${MAX_PERIODS_AT_ONCE} periods back: give a later billFrom`);
    }

    const owner = { type: 'subscription', id };
    const schedule = await this.schedules.create(tx, PrepareBillingHandler, { owner, timing, from: first.dueAt });
    const { interval, start, timeZone } = timing;
    const subscription = {
      ...{ id, customer, currency, lines, total, interval, start, timeZone },
      ...{ billedThrough: first.start, scheduleId: schedule.id, createdAt: now },
    };
    await insertSubscription(tx, subscription, timing);
    await this.ledger.append(tx, [
      { type: 'subscription.created', data: { subscriptionId: id, customerRef: customer.ref, total, currency } },
    ]);
    return subscription;
  }

  async get(tx: EntityManager, id: string): Promise<Subscription> {
    const subscription = await readSubscription(tx, requireId('subscription', id));
    if (!subscription) throw new NotFound('subscription', id);
    return subscription;
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Subscription>> {
    return pageById(page, (afterId, count) => listSubscriptions(tx, afterId, count));
  }
}
