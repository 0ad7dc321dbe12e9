import { ApiProperty } from '@nestjs/swagger';
import { Temporal } from 'temporal-polyfill';
import { IsText, Satisfies } from '#foundation';

export const MAX_YEARS = 1000;

const LAST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');
const YEAR_2000 = new Date('2000-01-01T00:00:00Z');
const LONGEST = Date.UTC(2000 + MAX_YEARS, 0);
const UNITS = ['years', 'months', 'weeks', 'days', 'hours', 'minutes', 'seconds', 'milliseconds'] as const;

/** What buying one of a product entitles the customer to. */
export class Grant {
  @IsText()
  key!: string;

  @ApiProperty({ example: 'P1M', description: 'An ISO 8601 duration. Months and years follow the calendar, in UTC.' })
  @Satisfies(
    (value) => isGrantable(value, 1),
    `must be an ISO 8601 duration above zero and up to ${MAX_YEARS} years, such as P1M`,
  )
  duration!: string;
}

export function isGrantable(duration: unknown, quantity: number): boolean {
  if (typeof duration !== 'string') return false;
  try {
    const end = extend(YEAR_2000, duration, quantity);
    return end > YEAR_2000 && end.getTime() <= LONGEST;
  } catch {
    return false;
  }
}

/** Multiplies before it adds, so that two months from 31 January end on 31 March. */
export function extend(from: Date, duration: string, quantity: number): Date {
  const one = Temporal.Duration.from(duration);
  const all = Object.fromEntries(UNITS.map((unit) => [unit, one[unit] * quantity]));
  const end = Temporal.Instant.fromEpochMilliseconds(from.getTime()).toZonedDateTimeISO('UTC').add(all);
  return new Date(Math.min(end.epochMilliseconds, LAST_INSTANT));
}
