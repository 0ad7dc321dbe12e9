import { LRUCache } from 'lru-cache';
import { Temporal } from 'temporal-polyfill';
import { DAY, HOUR, InvalidInput, MINUTE, SECOND } from '#foundation';
import { counted, listed } from '../words.js';

const AVERAGE_MONTH = (365.2425 / 12) * DAY;
const MAX_YEARS = 1000;
const UNITS = ['year', 'month', 'week', 'day', 'hour', 'minute', 'second', 'millisecond'] as const;

export interface Interval {
  months: number;
  days: number;
  /** Milliseconds, as is the average. */
  elapsed: number;
  average: number;
}

const parsed = new LRUCache<string, Interval>({ max: 5000 });

export function parseInterval(text: string, field: string): Interval {
  let interval = parsed.get(text);
  if (!interval) parsed.set(text, (interval = intervalOf(durationOf(text, field), field)));
  return interval;
}

export function describeInterval(text: string, field: string): string {
  const duration = durationOf(text, field);
  const parts = UNITS.filter((unit) => duration[`${unit}s`]).map((unit) => counted(duration[`${unit}s`], unit));
  return parts.length === 1 ? listed(parts).replace(/^1 /, '') : listed(parts);
}

function durationOf(text: string, field: string): Temporal.Duration {
  try {
    return Temporal.Duration.from(text);
  } catch {
    throw new InvalidInput(field, 'must be an ISO 8601 duration, such as PT15M, P1D or P1M');
  }
}

function intervalOf(duration: Temporal.Duration, field: string): Interval {
  const months = duration.years * 12 + duration.months;
  const days = duration.weeks * 7 + duration.days;
  const elapsed = duration.hours * HOUR + duration.minutes * MINUTE + duration.seconds * SECOND + duration.milliseconds;
  const average = months * AVERAGE_MONTH + days * DAY + elapsed;
  if (average < 0) throw new InvalidInput(field, 'must not be negative');
  if (average === 0) throw new InvalidInput(field, 'must not be zero');
  if (average < SECOND) throw new InvalidInput(field, 'must be at least one second');
  if (average > MAX_YEARS * 12 * AVERAGE_MONTH) throw new InvalidInput(field, `must be at most ${MAX_YEARS} years`);
  if (duration.microseconds || duration.nanoseconds) throw new InvalidInput(field, 'must be in whole milliseconds');
  return { months, days, elapsed, average };
}
