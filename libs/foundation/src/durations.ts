import { Temporal } from 'temporal-polyfill';
import { InvalidInput } from './refusals.js';

/** Milliseconds, or an ISO 8601 duration of days and shorter, such as `PT30S`. A day is 24 hours. */
export type Duration = number | string;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function toMilliseconds(duration: Duration, field: string, min = 0, max = 3660 * DAY): number {
  const ms = typeof duration === 'number' ? duration : parse(duration, field);
  if (!(ms >= min && ms <= max)) throw new InvalidInput(field, `must be between ${min} and ${max} milliseconds`);
  return Math.round(ms);
}

function parse(duration: string, field: string): number {
  try {
    return Temporal.Duration.from(String(duration)).total('milliseconds');
  } catch {
    throw new InvalidInput(field, 'must be milliseconds or an ISO 8601 duration of days and shorter, such as PT30S');
  }
}
