import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { localDate } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, MAX_AMOUNT, NotFound, requireId } from '#foundation';
import type { Agreement, Plan } from '../billing/agreement.js';
import { Biller } from '../billing/biller.js';
import { comingBills } from '../billing/bills.js';
import { dayReached, startAfter } from '../billing/periods.js';
import { checkLines, stateOn, toSubscription } from './opening.js';
import type { Cancellation, LineChange, Subscription } from './subscription.js';
import { lockAgreements, storePlan } from './subscriptions.sql.js';

/** Each change is written into the dated plan. Billing reads the plan, so its schedule needs no change. */
@Injectable()
export class SubscriptionChanges {
  constructor(
    private readonly biller: Biller,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Replaces the lines from a day on, and with them any change that was arranged for later. */
  async changeLines(tx: EntityManager, id: string, change: LineChange): Promise<Subscription> {
    const { agreement, today } = await this.lock(tx, id);
    const from = change.from ?? today;
    if (from < today) throw new InvalidInput('from', `must not be before today, ${today}`);
    const terms = [
      ...agreement.plan.terms.filter((earlier) => earlier.from < from),
      { from, lines: checkLines(change.lines) },
    ];
    return this.amend(tx, agreement, 'changed', from, { terms });
  }

  async pause(tx: EntityManager, id: string): Promise<Subscription> {
    const { agreement, today } = await this.lock(tx, id);
    if (stateOn(agreement, today) === 'paused') return toSubscription(agreement, this.clock.now());
    return this.amend(tx, agreement, 'paused', today, { pauses: [...agreement.plan.pauses, { from: today }] });
  }

  async resume(tx: EntityManager, id: string): Promise<Subscription> {
    const { agreement, today } = await this.lock(tx, id);
    if (stateOn(agreement, today) !== 'paused') return toSubscription(agreement, this.clock.now());
    const pauses = agreement.plan.pauses
      .map(({ from, until = today }) => ({ from, until }))
      .filter(({ from, until }) => from < until);
    return this.amend(tx, agreement, 'resumed', today, { pauses });
  }

  /** Cancelling now also bills, at once, whatever is still owed either way. */
  async cancel(tx: EntityManager, id: string, { at }: Cancellation): Promise<Subscription> {
    const { agreement, today } = await this.lock(tx, id);
    const { timing, billedThrough } = agreement;
    const endsOn = at === 'now' ? today : startAfter(timing, billedThrough, dayReached(timing, this.clock.now())).start;
    if (agreement.plan.endsOn !== endsOn) await this.amend(tx, agreement, 'cancelled', endsOn, { endsOn });
    if (at === 'now') await this.biller.bill(tx, [{ agreement, day: today }]);
    return toSubscription(agreement, this.clock.now());
  }

  private async lock(tx: EntityManager, id: string): Promise<{ agreement: Agreement; today: string }> {
    const [agreement] = await lockAgreements(tx, [requireId('subscription', id)]);
    if (!agreement) throw new NotFound('subscription', id);
    const today = localDate(this.clock.now(), agreement.timing.timeZone);
    if (stateOn(agreement, today) === 'cancelled')
      throw new Conflict(`The subscription ended on ${agreement.plan.endsOn}`);
    return { agreement, today };
  }

  private async amend(
    tx: EntityManager,
    agreement: Agreement,
    verb: string,
    from: string,
    change: Partial<Plan>,
  ): Promise<Subscription> {
    const { id, customer, currency, plan, correction, billedFrom, billedThrough } = agreement;
    if (billedFrom && from < billedThrough) {
      const earliest = correction && correction.from < from ? correction.from : from;
      agreement.correction = { plan: correction?.plan ?? plan, from: earliest < billedFrom ? billedFrom : earliest };
    }
    agreement.plan = since({ ...plan, ...change }, billedFrom ?? billedThrough);
    if (
      comingBills(agreement, 2).some(({ total, tax }) => Math.max(Math.abs(total), Math.abs(total - tax)) > MAX_AMOUNT)
    ) {
      throw new Conflict(`The next invoice would come to more than ${MAX_AMOUNT} minor units`);
    }
    await storePlan(tx, agreement);
    const subscription = toSubscription(agreement, this.clock.now());
    const data = { subscriptionId: id, customerRef: customer.ref, total: subscription.total, currency, from };
    await this.ledger.append(tx, [{ type: `subscription.${verb}`, data }]);
    return subscription;
  }
}

/** Drops what ended before `day`, which the invoices have on record. */
function since(plan: Plan, day: string): Plan {
  const inForce = plan.terms.findLastIndex(({ from }) => from <= day);
  return {
    ...plan,
    terms: plan.terms.slice(Math.max(0, inForce)),
    pauses: plan.pauses.filter(({ until }) => !until || until > day),
  };
}
