import { InvalidInput, suggest } from '#foundation';
import { dayOf, monthOf, parseWallTime, weekdayOf } from '../wall-clock/dates.js';
import type { Zone } from '../wall-clock/zone.js';

const FREQUENCIES = ['SECONDLY', 'MINUTELY', 'HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY'] as const;
const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'];

/** A range that reaches below zero counts from the end too, and has no 0. */
const RANGES = {
  BYSECOND: [0, 59],
  BYMINUTE: [0, 59],
  BYHOUR: [0, 23],
  BYMONTHDAY: [-31, 31],
  BYYEARDAY: [-366, 366],
  BYWEEKNO: [-53, 53],
  BYMONTH: [1, 12],
  BYSETPOS: [-366, 366],
} as const;
const PARTS = ['FREQ', 'INTERVAL', 'COUNT', 'UNTIL', 'WKST', 'BYDAY', ...Object.keys(RANGES)];
const MAX_INTERVAL = 1_000_000_000;

export type Frequency = (typeof FREQUENCIES)[number];

export interface WeekdayTurn {
  /** Sunday is 0. */
  weekday: number;
  /** Which of them in the month or year, negative from the end; 0 for each. */
  turn: number;
}

/** A recurrence rule, with what it leaves out filled in from its start. Lists of numbers rise. */
export interface Rule {
  frequency: Frequency;
  interval: number;
  /** A wall time. */
  start: number;
  count?: number;
  /** An instant. */
  until?: number;
  weekStart: number;
  seconds?: number[];
  minutes?: number[];
  hours?: number[];
  weekdays?: WeekdayTurn[];
  monthDays?: number[];
  yearDays?: number[];
  weeks?: number[];
  months?: number[];
  positions?: number[];
}

class BadRule extends Error {}

export function parseRule(text: string, start: number, zone: Zone, field: string): Rule {
  try {
    const rule = readRule(splitParts(text), start, zone);
    refuseForbidden(rule);
    fillInFromStart(rule);
    return rule;
  } catch (error) {
    throw error instanceof BadRule ? new InvalidInput(field, error.message) : error;
  }
}

function splitParts(text: string): Map<string, string> {
  if (/DTSTART|EXDATE|RDATE/.test(text)) {
    throw new BadRule('must be the RRULE line alone: give DTSTART as start and timeZone, and EXDATE as except');
  }
  const parts = new Map<string, string>();
  for (const part of text.split(';')) {
    const [name = '', value, extra] = part.split('=');
    if (!PARTS.includes(name)) throw new BadRule(`has an unknown part ${JSON.stringify(name)}${suggest(name, PARTS)}`);
    if (!value || extra !== undefined) throw new BadRule(`must give ${name} as ${name}=value`);
    if (parts.has(name)) throw new BadRule(`has ${name} more than once`);
    parts.set(name, value);
  }
  return parts;
}

function readRule(parts: Map<string, string>, start: number, zone: Zone): Rule {
  const read = <Value>(name: string, parse: (text: string, name: string) => Value): Value | undefined => {
    const text = parts.get(name);
    return text === undefined ? undefined : parse(text, name);
  };
  const frequency = read('FREQ', (text, name) => FREQUENCIES[choice(text, name, FREQUENCIES)]);
  if (!frequency) throw new BadRule('must have FREQ, which is required, such as FREQ=WEEKLY');
  return {
    frequency,
    interval: read('INTERVAL', (text, name) => wholeNumber(text, name, 1, MAX_INTERVAL)) ?? 1,
    start,
    count: read('COUNT', (text, name) => wholeNumber(text, name, 1, Number.MAX_SAFE_INTEGER)),
    until: read('UNTIL', (text) => untilInstant(text, zone)),
    weekStart: read('WKST', (text, name) => choice(text, name, WEEKDAYS)) ?? 1,
    seconds: read('BYSECOND', numbers),
    minutes: read('BYMINUTE', numbers),
    hours: read('BYHOUR', numbers),
    weekdays: read('BYDAY', (text) => [...new Set(text.split(','))].map(weekdayTurn)),
    monthDays: read('BYMONTHDAY', numbers),
    yearDays: read('BYYEARDAY', numbers),
    weeks: read('BYWEEKNO', numbers),
    months: read('BYMONTH', numbers),
    positions: read('BYSETPOS', numbers),
  };
}

function choice(text: string, name: string, known: readonly string[]): number {
  if (!known.includes(text)) throw new BadRule(`has an unknown ${name} ${JSON.stringify(text)}${suggest(text, known)}`);
  return known.indexOf(text);
}

function wholeNumber(text: string, name: string, lowest: number, highest: number): number {
  const value = /^[+-]?\d+$/.test(text) ? Number(text) : NaN;
  if (value >= lowest && value <= highest && (value !== 0 || lowest === 0)) return value;
  const range = `from ${lowest} to ${highest}${lowest < 0 ? ', and not 0' : ''}`;
  throw new BadRule(`has ${name} ${JSON.stringify(text)} out of range: it must be a whole number ${range}`);
}

function numbers(text: string, name: string): number[] {
  const [lowest, highest] = RANGES[name as keyof typeof RANGES];
  const values = text.split(',').map((item) => wholeNumber(item, name, lowest, highest));
  return [...new Set(values)].sort((a, b) => a - b);
}

function weekdayTurn(text: string): WeekdayTurn {
  const turn = /^[+-]?\d+/.exec(text)?.[0] ?? '';
  const weekday = choice(text.slice(turn.length), 'BYDAY', WEEKDAYS);
  return { weekday, turn: turn ? wholeNumber(turn, 'BYDAY', -53, 53) : 0 };
}

/** Without a Z it is local, and a date alone takes in the whole of that day. */
function untilInstant(text: string, zone: Zone): number {
  const [, year, month, day, hour = '23', minute = '59', second = '59', utc] =
    /^(\d{4})-?(\d\d)-?(\d\d)(?:T(\d\d):?(\d\d):?(\d\d)(Z)?)?$/.exec(text) ?? [];
  const wall = year ? parseWallTime(`${year}-${month}-${day}T${hour}:${minute}:${second}`) : NaN;
  if (Number.isNaN(wall)) throw new BadRule('must give UNTIL as a date that exists: 20271231 or 20271231T170000Z');
  return utc ? wall : zone.instantOf(wall);
}

function refuseForbidden(rule: Rule): void {
  const { frequency, weekdays, monthDays, yearDays, weeks } = rule;
  const forbid = (isBroken: unknown, combination: string): void => {
    if (isBroken) throw new BadRule(`has ${combination}, which RFC 5545 forbids`);
  };
  const hasTurns = weekdays?.some(({ turn }) => turn !== 0);
  const hasSet =
    rule.seconds ?? rule.minutes ?? rule.hours ?? weekdays ?? monthDays ?? yearDays ?? weeks ?? rule.months;
  forbid(rule.count !== undefined && rule.until !== undefined, 'both COUNT and UNTIL');
  forbid(weeks && frequency !== 'YEARLY', `BYWEEKNO with FREQ=${frequency}`);
  forbid(yearDays && ['DAILY', 'WEEKLY', 'MONTHLY'].includes(frequency), `BYYEARDAY with FREQ=${frequency}`);
  forbid(monthDays && frequency === 'WEEKLY', 'BYMONTHDAY with FREQ=WEEKLY');
  forbid(hasTurns && frequency !== 'MONTHLY' && frequency !== 'YEARLY', `a numbered BYDAY with FREQ=${frequency}`);
  forbid(hasTurns && weeks, 'a numbered BYDAY with BYWEEKNO');
  forbid(rule.positions && !hasSet, 'BYSETPOS without another BY part');
}

function fillInFromStart(rule: Rule): void {
  const { frequency } = rule;
  const start = new Date(rule.start);
  const isLongerThan = (other: Frequency): boolean => FREQUENCIES.indexOf(frequency) > FREQUENCIES.indexOf(other);
  if (isLongerThan('SECONDLY')) rule.seconds ??= [start.getUTCSeconds()];
  if (isLongerThan('MINUTELY')) rule.minutes ??= [start.getUTCMinutes()];
  if (isLongerThan('HOURLY')) rule.hours ??= [start.getUTCHours()];
  if (!isLongerThan('DAILY') || rule.weekdays || rule.monthDays || rule.yearDays) return;
  if (frequency === 'WEEKLY' || rule.weeks) {
    rule.weekdays = [{ weekday: weekdayOf(dayOf(rule.start)), turn: 0 }];
    return;
  }
  rule.monthDays = [start.getUTCDate()];
  if (frequency === 'YEARLY') rule.months ??= [monthOf(dayOf(rule.start)).number];
}
