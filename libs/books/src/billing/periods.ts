import { checkTiming, localDate, seriesOf, type Series, type Timing } from 'tickwork/scheduling';
import { DAY, InvalidInput } from '#foundation';

export const MAX_PERIODS_AT_ONCE = 2000;

export type BillingTiming = Extract<Timing, { kind: 'every' }> & { timeZone: string };

/** Local dates. The end is exclusive, and is the start of the next period. */
export interface Period {
  start: string;
  end: string;
}

/** A subscription's `every` timing. A refusal names the subscription's own field. */
export function billingTiming({
  interval,
  start,
  timeZone,
}: Omit<BillingTiming, 'kind' | 'timeZone'> & { timeZone?: string }): BillingTiming {
  try {
    return checkTiming({ kind: 'every', interval, start, timeZone }) as BillingTiming;
  } catch (error) {
    const first = error instanceof InvalidInput && error.errors[0];
    throw first ? new InvalidInput(first.field.replace(/^timing\./, ''), first.message) : error;
  }
}

/** The first period that starts on or after `billFrom`. */
export function firstPeriod(timing: BillingTiming, billFrom?: string): Period {
  const midnight = calendarOf(timing).next(new Date(Date.parse(billFrom ?? dateOf(timing)) - 1));
  const period = midnight && periodFrom(timing, dayOf(midnight));
  if (period) return period;
  throw new InvalidInput(billFrom ? 'billFrom' : 'start', 'leaves no period that ends before the year 10000');
}

export function periodFrom(timing: BillingTiming, start: string): Period | null {
  const next = calendarOf(timing).next(new Date(start));
  return next && { start, end: dayOf(next) };
}

/** The instant of the run that is due on a day on which a period begins. */
export function runOn(timing: BillingTiming, day: string): Date | undefined {
  const runs = seriesOf(timing);
  // No zone's day begins as much as a day before UTC's.
  let dueAt = runs.next(new Date(Date.parse(day) - DAY));
  while (dueAt && localDate(dueAt, timing.timeZone) < day) dueAt = runs.next(dueAt);
  return dueAt ?? undefined;
}

/** The last day that billing has reached at an instant: today, unless a period is to begin later today. */
export function dayReached(timing: BillingTiming, at: Date): string {
  const today = localDate(at, timing.timeZone);
  const coming = seriesOf(timing).next(at);
  return coming && localDate(coming, timing.timeZone) === today ? addDays(today, -1) : today;
}

/** The start of the first period after `day`, counting on from the period that starts at `start`, and how far it is. */
export function startAfter(
  timing: BillingTiming,
  start: string,
  day: string,
  most = Infinity,
): { start: string; periods: number } {
  let periods = 0;
  for (let period; start <= day && periods < most && (period = periodFrom(timing, start)); periods++)
    start = period.end;
  return { start, periods };
}

export function addDays(day: string, days: number): string {
  return dayOf(new Date(Date.parse(day) + days * DAY));
}

function dayOf(midnight: Date): string {
  return localDate(midnight, 'UTC');
}

/** The same series as bare dates, so that a clock change can move a run but never a period. */
function calendarOf(timing: BillingTiming): Series {
  return seriesOf({ kind: 'every', interval: timing.interval, start: dateOf(timing) });
}

export function dateOf({ start }: BillingTiming): string {
  return start.slice(0, 'YYYY-MM-DD'.length);
}
