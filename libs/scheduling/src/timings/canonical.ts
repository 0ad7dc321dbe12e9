import { InvalidInput, refuseUnknown, suggest, toInstant } from '#foundation';
import type { CanonicalTiming, Recurring, Timing } from './timing.js';
import { parseWallTime } from './wall-clock/dates.js';
import { zoneNamed } from './wall-clock/zone.js';

const MAX_TEXT_LENGTH = 1000;
const MAX_EXCEPTED_DATES = 1000;

const RECURRING_KEYS = ['kind', 'timeZone', 'startsAt', 'endsAt', 'except'];
const KEYS = {
  cron: ['expression', ...RECURRING_KEYS],
  rrule: ['rule', 'start', ...RECURRING_KEYS],
  every: ['interval', 'start', ...RECURRING_KEYS],
  once: ['kind', 'at'],
};
const KINDS = Object.keys(KEYS);

const LOCAL_DATE = /^\d{4}-\d\d-\d\d$/;
const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:\.0+)?)?)?$/i;

/** Checks a timing's shape, and gives it one spelling and order of keys. */
export function canonicalTiming(input: unknown, path: string): CanonicalTiming {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) {
    throw new InvalidInput(path, 'must be an object, such as {"kind": "cron", "expression": "0 9 * * *"}');
  }
  const timing = input as Timing;
  const kind = text(timing.kind, `${path}.kind`);
  if (!KINDS.includes(timing.kind)) throw new InvalidInput(`${path}.kind`, `is not known${suggest(kind, KINDS)}`);
  refuseUnknown(timing, KEYS[timing.kind], path);

  switch (timing.kind) {
    case 'once':
      return { kind: 'once', at: instant(timing.at, `${path}.at`) };
    case 'cron': {
      const expression = text(timing.expression, `${path}.expression`).replace(/\s+/g, ' ');
      return { kind: 'cron', expression, ...zoneAndBounds(timing, path) };
    }
    case 'rrule': {
      const rule = text(timing.rule, `${path}.rule`)
        .toUpperCase()
        .replace(/\s*([:;,=])\s*/g, '$1')
        .replace(/^RRULE:|;+$/g, '');
      return { kind: 'rrule', rule, start: localTime(timing.start, `${path}.start`), ...zoneAndBounds(timing, path) };
    }
    case 'every': {
      const interval = text(timing.interval, `${path}.interval`).toUpperCase();
      const start = localTime(timing.start, `${path}.start`);
      return { kind: 'every', interval, start, ...zoneAndBounds(timing, path) };
    }
  }
}

interface ZoneAndBounds {
  timeZone: string;
  startsAt?: string;
  endsAt?: string;
  except?: string[];
}

function zoneAndBounds({ timeZone, startsAt, endsAt, except }: Recurring, path: string): ZoneAndBounds {
  const zoneField = `${path}.timeZone`;
  const result: ZoneAndBounds = { timeZone: zoneNamed(text(timeZone ?? 'UTC', zoneField), zoneField).name };
  if (startsAt != null) result.startsAt = instant(startsAt, `${path}.startsAt`);
  if (endsAt != null) result.endsAt = instant(endsAt, `${path}.endsAt`);
  const dates = except == null ? [] : localDates(except, `${path}.except`);
  if (dates.length > 0) result.except = dates;
  return result;
}

function text(value: unknown, field: string): string {
  if (value == null) throw new InvalidInput(field, 'is required');
  if (typeof value !== 'string') throw new InvalidInput(field, 'must be text');
  if (value.length > MAX_TEXT_LENGTH) throw new InvalidInput(field, `must be at most ${MAX_TEXT_LENGTH} characters`);
  const trimmed = value.trim();
  if (trimmed === '') throw new InvalidInput(field, 'must not be empty');
  return trimmed;
}

function instant(value: unknown, field: string): string {
  const given = typeof value === 'string' || value == null ? text(value, field) : value;
  return toInstant(given, field).toISOString().replace('.000Z', 'Z');
}

function localTime(value: unknown, field: string): string {
  const [, date, time = '00:00', seconds = ':00'] = LOCAL_TIME.exec(text(value, field)) ?? [];
  if (!date) {
    throw new InvalidInput(
      field,
      'must be a local date and time in whole seconds, without an offset, such as 2027-01-31T09:00:00',
    );
  }
  const local = `${date}T${time}${seconds}`;
  if (Number.isNaN(parseWallTime(local))) throw new InvalidInput(field, 'is not a date and time that exists');
  return local;
}

function localDates(value: unknown, field: string): string[] {
  if (!Array.isArray(value)) throw new InvalidInput(field, 'must be a list of dates, such as ["2027-12-25"]');
  if (value.length > MAX_EXCEPTED_DATES) throw new InvalidInput(field, `must hold at most ${MAX_EXCEPTED_DATES} dates`);
  for (const [index, date] of value.entries()) {
    if (typeof date !== 'string' || !LOCAL_DATE.test(date) || Number.isNaN(parseWallTime(`${date}T00:00:00`))) {
      throw new InvalidInput(`${field}.${index}`, 'must be a date that exists, written as YYYY-MM-DD');
    }
  }
  return [...new Set<string>(value)].sort();
}
