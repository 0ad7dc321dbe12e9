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

/** The first period that starts on or after `billFrom`, and an instant by which its run is due. */
export function firstPeriod(timing: BillingTiming, billFrom?: string): { start: string; dueAt: Date } {
  const calendar = calendarOf(timing);
  const midnight = calendar.next(new Date(Date.parse(billFrom ?? dateOf(timing)) - 1));
  if (midnight && calendar.next(midnight)) {
    const start = localDate(midnight, 'UTC');
    const runs = seriesOf(timing);
    // No zone's day begins as much as a day before UTC's.
    let dueAt = runs.next(new Date(midnight.getTime() - DAY));
    while (dueAt && localDate(dueAt, timing.timeZone) < start) dueAt = runs.next(dueAt);
    if (dueAt) return { start, dueAt };
  }
  throw new InvalidInput(billFrom ? 'billFrom' : 'start', 'leaves no period that ends before the year 10000');
}

/** The periods from `billedThrough` on that have begun at the instant `at`, oldest first. */
export function periodsDue(
  timing: BillingTiming,
  billedThrough: string,
  at: Date,
  most = MAX_PERIODS_AT_ONCE,
): Period[] {
  const calendar = calendarOf(timing);
  const today = localDate(at, timing.timeZone);
  const coming = seriesOf(timing).next(at);
  const beginsLaterToday = coming !== null && localDate(coming, timing.timeZone) === today;
  const periods: Period[] = [];
  let start = billedThrough;
  while (periods.length < most && (start < today || (start === today && !beginsLaterToday))) {
    const next = calendar.next(new Date(start));
    if (!next) break;
    const end = localDate(next, 'UTC');
    periods.push({ start, end });
    start = end;
  }
  return periods;
}

/** The same series as bare dates, so that a clock change can move a run but never a period. */
function calendarOf(timing: BillingTiming): Series {
  return seriesOf({ kind: 'every', interval: timing.interval, start: dateOf(timing) });
}

function dateOf({ start }: BillingTiming): string {
  return start.slice(0, 'YYYY-MM-DD'.length);
}
