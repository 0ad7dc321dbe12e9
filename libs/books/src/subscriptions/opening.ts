import { localDate } from 'tickwork/scheduling';
import { InvalidInput, MAX_AMOUNT, newId, totalOf } from '#foundation';
import type { Agreement } from '../billing/agreement.js';
import { totalsOf } from '../billing/charges.js';
import {
  addDays,
  billingTiming,
  dateOf,
  dayReached,
  firstPeriod,
  MAX_PERIODS_AT_ONCE,
  runOn,
  startAfter,
} from '../billing/periods.js';
import type { Line, NewSubscription, Subscription } from './subscription.js';

export interface Opening {
  agreement: Omit<Agreement, 'scheduleId'>;
  firstRunAt: Date | undefined;
}

/** Works out a new subscription, or refuses it, naming the field. It writes nothing. */
export function openingOf(input: NewSubscription, now: Date): Opening {
  const lines = checkLines(input.lines);
  const given = billingTiming(input);
  const [trialDays, billing] = [input.trialDays ?? 0, input.billing ?? 'advance'];
  const afterTrial = (): string => given.start.replace(dateOf(given), addDays(dateOf(given), trialDays));
  const timing = trialDays === 0 ? given : billingTiming({ ...given, start: afterTrial() });
  const first = firstPeriod(timing, input.billFrom);
  if (startAfter(timing, first.start, dayReached(timing, now), MAX_PERIODS_AT_ONCE + 1).periods > MAX_PERIODS_AT_ONCE) {
    const field = input.billFrom ? 'billFrom' : 'start';
    throw new InvalidInput(field, `lies more than ${MAX_PERIODS_AT_ONCE} periods back: give a later billFrom`);
  }
  return {
    firstRunAt: runOn(timing, billing === 'advance' ? first.start : first.end),
    agreement: {
      id: newId(now),
      ref: input.ref ?? null,
      customer: input.customer,
      currency: input.currency,
      start: given.start,
      trialDays,
      timing,
      billing,
      autoIssue: input.autoIssue ?? false,
      paymentTermsDays: input.paymentTermsDays ?? 30,
      reminders: input.reminders ?? null,
      plan: { terms: [{ from: dateOf(given), lines }], pauses: [] },
      billedThrough: first.start,
      billedFrom: null,
      correction: null,
      closed: false,
      createdAt: now,
    },
  };
}

export function checkLines(given: Line[]): Line[] {
  totalOf(given, 'lines');
  const lines = given.map(({ taxRate, ...line }) => (taxRate ? { ...line, taxRate } : line));
  if (periodTotal(lines) <= MAX_AMOUNT) return lines;
  throw new InvalidInput('lines', `must add up to at most ${MAX_AMOUNT} minor units, with tax`);
}

export function toSubscription(agreement: Agreement, now: Date): Subscription {
  const { timing, plan } = agreement;
  const { from, lines } = plan.terms.at(-1) as Agreement['plan']['terms'][number];
  return {
    id: agreement.id,
    ref: agreement.ref,
    state: stateOn(agreement, localDate(now, timing.timeZone)),
    customer: agreement.customer,
    currency: agreement.currency,
    lines,
    linesFrom: from,
    total: periodTotal(lines),
    interval: timing.interval,
    start: agreement.start,
    timeZone: timing.timeZone,
    billing: agreement.billing,
    autoIssue: agreement.autoIssue,
    paymentTermsDays: agreement.paymentTermsDays,
    trialDays: agreement.trialDays,
    reminders: agreement.reminders,
    billedThrough: agreement.billedThrough,
    endsOn: plan.endsOn ?? null,
    scheduleId: agreement.scheduleId,
    createdAt: agreement.createdAt,
  };
}

export function stateOn({ plan, timing, trialDays }: Agreement, today: string): Subscription['state'] {
  if (plan.endsOn && plan.endsOn <= today) return 'cancelled';
  if (plan.pauses.some((pause) => !pause.until)) return 'paused';
  return trialDays > 0 && today < dateOf(timing) ? 'trial' : 'active';
}

function periodTotal(lines: Line[]): number {
  return totalsOf(lines.map(({ quantity, unitAmount, taxRate }) => ({ amount: quantity * unitAmount, taxRate }))).total;
}
