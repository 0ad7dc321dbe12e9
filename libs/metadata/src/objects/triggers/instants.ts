import { LRUCache } from 'lru-cache';
import { Temporal } from 'temporal-polyfill';
import { localDate } from 'tickwork/scheduling';
import { InvalidInput } from '#foundation';
import type { FieldDefinition, TriggerDefinition } from '../types/definitions.js';

export type TriggerTiming = Pick<TriggerDefinition, 'field' | 'before' | 'after' | 'at' | 'timeZone'>;

const DURATION = /^P(?!$)(\d{1,3}Y)?(\d{1,4}M)?(\d{1,4}W)?(\d{1,5}D)?(T(?!$)(\d{1,6}H)?(\d{1,7}M)?(\d{1,9}S)?)?$/;

export function checkTriggerTiming(given: TriggerTiming, field: FieldDefinition, path: string): TriggerTiming {
  const [before, after] = [given.before?.toUpperCase(), given.after?.toUpperCase()];
  const at = given.at ?? (field.type === 'date' ? '00:00' : undefined);
  const timeZone = given.timeZone ?? 'UTC';
  if (before && after) throw new InvalidInput(`${path}.after`, 'cannot go with before');
  const offset = before ?? after ?? 'P0D';
  const offsetPath = `${path}.${before ? 'before' : 'after'}`;
  if (!DURATION.test(offset)) {
    throw new InvalidInput(
      offsetPath,
      'must be an ISO 8601 duration in whole units, each under 1,000 years, such as P30D',
    );
  }
  if (at && offset.includes('T')) {
    throw new InvalidInput(offsetPath, 'must be in days or longer for a date, or with at, which gives the time of day');
  }
  try {
    localDate(new Date(0), timeZone);
  } catch (error) {
    const first = error instanceof InvalidInput && error.errors[0];
    throw first ? new InvalidInput(`${path}.timeZone`, first.message) : error;
  }
  return { field: field.name, before, after, at, timeZone };
}

export function timingKey({ field, before, after, at, timeZone }: TriggerTiming): string {
  return [field, before, after, at, timeZone].join(' ');
}

// Many records share a date, and Temporal is slow.
const instants = new LRUCache<string, string>({ max: 20_000 });

/** When a trigger is due for a stored date or date-time. Never, if there is none, or outside the years 1 to 9999. */
export function instantOf(timing: TriggerTiming, value: unknown): string | undefined {
  if (typeof value !== 'string') return undefined;
  const key = `${timingKey(timing)} ${value}`;
  let instant = instants.get(key);
  if (!instant) instants.set(key, (instant = new Date(workOut(timing, value).epochMilliseconds).toISOString()));
  return /^(?!0000)\d/.test(instant) ? instant : undefined;
}

/** Temporal's default is the rule of all timings: later by the length of a gap, and the first of a repeated time. */
function workOut({ before, after, at, timeZone = 'UTC' }: TriggerTiming, value: string): Temporal.ZonedDateTime {
  const offset = before ? `-${before}` : (after ?? 'P0D');
  if (!value.includes('T'))
    return Temporal.PlainDate.from(value).add(offset).toZonedDateTime({ timeZone, plainTime: at });
  const moment = Temporal.Instant.from(value).toZonedDateTimeISO(timeZone);
  return at ? moment.toPlainDate().add(offset).toZonedDateTime({ timeZone, plainTime: at }) : moment.add(offset);
}
