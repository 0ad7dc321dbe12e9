import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { Schedules, type Schedule } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { chunks, Clock, Conflict, InvalidInput, NotFound, pageById, requireId, type Page } from '#foundation';
import type { Agreement } from '../billing/agreement.js';
import { comingBills } from '../billing/bills.js';
import { PrepareBillingHandler } from '../billing/prepare-billing.handler.js';
import type { Bill } from '../invoices/invoice.js';
import { openingOf, toSubscription, type Opening } from './opening.js';
import type { NewSubscription, Subscription, SubscriptionQuery } from './subscription.js';
import { agreementsByRef, insertAgreements, listAgreements, readAgreement } from './subscriptions.sql.js';

const SUBSCRIPTIONS_PER_STATEMENT = 5000;

@Injectable()
export class Subscriptions {
  constructor(
    private readonly schedules: Schedules,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Saves the subscription and its schedule together. */
  async create(tx: EntityManager, input: NewSubscription): Promise<Subscription> {
    return (await this.save(tx, [openingOf(input, this.clock.now())]))[0] as Subscription;
  }

  /** The same for many, in a few statements for each 5,000. A refusal's field starts with the index of its input. */
  async createMany(tx: EntityManager, inputs: NewSubscription[]): Promise<Subscription[]> {
    const now = this.clock.now();
    const openings = inputs.map((input, index) => {
      try {
        return openingOf(input, now);
      } catch (error) {
        const first = error instanceof InvalidInput && error.errors[0];
        throw first ? new InvalidInput(`${index}.${first.field}`, first.message) : error;
      }
    });
    const created = [];
    for (const chunk of chunks(openings, SUBSCRIPTIONS_PER_STATEMENT)) created.push(await this.save(tx, chunk));
    return created.flat();
  }

  async get(tx: EntityManager, id: string): Promise<Subscription> {
    return toSubscription(await this.read(tx, id), this.clock.now());
  }

  /** The next invoices, as they will be if nothing changes. */
  async preview(tx: EntityManager, id: string, count = 3): Promise<Bill[]> {
    return comingBills(await this.read(tx, id), count);
  }

  async findByRefs(tx: EntityManager, refs: string[]): Promise<Subscription[]> {
    const now = this.clock.now();
    return (await agreementsByRef(tx, refs)).map((agreement) => toSubscription(agreement, now));
  }

  list(tx: EntityManager, query: SubscriptionQuery = {}): Promise<Page<Subscription>> {
    const now = this.clock.now();
    return pageById(query, async (afterId, count) =>
      (await listAgreements(tx, query.ref ?? null, afterId, count)).map((agreement) => toSubscription(agreement, now)),
    );
  }

  private async read(tx: EntityManager, id: string): Promise<Agreement> {
    const agreement = await readAgreement(tx, requireId('subscription', id));
    if (!agreement) throw new NotFound('subscription', id);
    return agreement;
  }

  private async save(tx: EntityManager, openings: Opening[]): Promise<Subscription[]> {
    const schedules = await this.schedules.putMany(
      tx,
      PrepareBillingHandler,
      openings.map(({ agreement: { id, timing }, firstRunAt }) => ({
        owner: { type: 'subscription', id },
        timing,
        from: firstRunAt,
      })),
    );
    const agreements = openings.map(({ agreement }, index) => ({
      ...agreement,
      scheduleId: (schedules[index] as Schedule).id,
    }));
    const stored = await insertAgreements(tx, agreements);
    const taken = agreements.find(({ id }) => !stored.has(id));
    if (taken) throw new Conflict(`There is already a subscription with the ref ${taken.ref}`, { ref: taken.ref });

    const now = this.clock.now();
    const subscriptions = agreements.map((agreement) => toSubscription(agreement, now));
    await this.ledger.append(
      tx,
      subscriptions.map(({ id, customer, total, currency }) => ({
        type: 'subscription.created',
        data: { subscriptionId: id, customerRef: customer.ref, total, currency },
      })),
    );
    return subscriptions;
  }
}
