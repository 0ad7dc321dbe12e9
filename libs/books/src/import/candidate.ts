import { isDeepStrictEqual } from 'node:util';
import { localDate } from 'tickwork/scheduling';
import { DAY, validate } from '#foundation';
import type { Agreement } from '../billing/agreement.js';
import { addDays, billingTiming, firstPeriod, type BillingTiming } from '../billing/periods.js';
import { openingOf, type Opening } from '../subscriptions/opening.js';
import { NewSubscription } from '../subscriptions/subscription.js';

const SETTLED_AT_CREATION = ['currency', 'start', 'trialDays', 'billing', 'autoIssue', 'paymentTermsDays'] as const;

export interface Candidate {
  input: NewSubscription;
  agreement: Opening['agreement'];
  isBilledForPast: boolean;
}

/** Checks a subscription as its own route does, and keeps past periods unbilled unless they are asked for. */
export function candidateOf(given: NewSubscription, now: Date, billPast: boolean): Candidate {
  const input = validate(NewSubscription, given);
  const today = localDate(now, billingTiming(input).timeZone);
  const isAsked = billPast || input.billFrom !== undefined;
  if (!isAsked) input.billFrom = today;
  const { agreement } = openingOf(input, now);
  if (!isAsked && input.billing === 'arrears') input.billFrom = runningPeriodStart(agreement.timing, today);
  return { input, agreement, isBilledForPast: agreement.billedThrough < today };
}

/** In arrears the period that is running is not yet due, so no other system has billed it. */
function runningPeriodStart(timing: BillingTiming, today: string): string {
  const coming = firstPeriod(timing, today);
  const longest = (Date.parse(coming.end) - Date.parse(coming.start)) / DAY + 7;
  let period = firstPeriod(timing, addDays(today, -longest));
  while (period.end <= today) period = firstPeriod(timing, period.end);
  return period.start;
}

/** The first field in which a stored subscription is not the file's. Lines that it once had count as the same. */
export function differenceOf({ agreement }: Candidate, stored: Agreement): string | undefined {
  if (agreement.customer.ref !== stored.customer.ref) return 'customer.ref';
  if (agreement.customer.name !== stored.customer.name) return 'customer.name';
  const asText = ({ lines }: Agreement['plan']['terms'][number]): string[] =>
    lines.map((line) => JSON.stringify([line.description, line.quantity, line.unitAmount, line.taxRate])).sort();
  const lines = asText(agreement.plan.terms[0]!);
  return (
    SETTLED_AT_CREATION.find((field) => agreement[field] !== stored[field]) ??
    (['interval', 'timeZone'] as const).find((field) => agreement.timing[field] !== stored.timing[field]) ??
    (stored.plan.terms.some((terms) => isDeepStrictEqual(asText(terms), lines)) ? undefined : 'lines')
  );
}
