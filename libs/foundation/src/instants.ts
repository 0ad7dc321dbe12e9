import { types } from 'node:util';
import { Temporal } from 'temporal-polyfill';
import { InvalidInput } from './refusals.js';

const EARLIEST = Date.parse('0001-01-01T00:00:00Z');
export const LATEST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');

/** A Date, or RFC 3339 text with an offset, in the years 1 to 9999. */
export function toInstant(value: unknown, field: string): Date {
  const ms = types.isDate(value) ? Number(value) : parse(value, field);
  if (!(ms >= EARLIEST && ms <= LATEST_INSTANT))
    throw new InvalidInput(field, 'must be an instant in the years 1 to 9999');
  return new Date(ms);
}

function parse(text: unknown, field: string): number {
  try {
    return Temporal.Instant.from(String(text)).epochMilliseconds;
  } catch {
    throw new InvalidInput(field, 'must be an RFC 3339 instant with an offset, such as 2027-06-01T12:00:00Z');
  }
}
