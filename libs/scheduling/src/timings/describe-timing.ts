import { canonicalTiming } from './canonical.js';
import { describeCron } from './cron/describe-cron.js';
import { describeInterval } from './every/interval.js';
import { describeRule } from './rrule/describe-rule.js';
import { parseRule } from './rrule/rule.js';
import type { CanonicalTiming, Timing } from './timing.js';
import { parseWallTime } from './wall-clock/dates.js';
import { zoneNamed } from './wall-clock/zone.js';
import { counted, dateAndTimeInWords, dateInWords, listed } from './words.js';

const MAX_DATES_NAMED = 5;

/** A timing in plain English. Every time in it is local to the zone that it names. */
export function describeTiming(input: Timing): string {
  const timing = canonicalTiming(input, 'timing');
  if (timing.kind === 'once') return `Once, on ${dateAndTimeInWords(Date.parse(timing.at))} (UTC)`;

  const zone = zoneNamed(timing.timeZone);
  const local = (instant: string): string => dateAndTimeInWords(zone.wallTimeAt(Date.parse(instant)));
  const clauses = [
    describeRecurrence(timing),
    timing.startsAt && `not before ${local(timing.startsAt)}`,
    timing.endsAt && `not after ${local(timing.endsAt)}`,
    timing.except && `except on ${describeDates(timing.except)}`,
  ];
  return `${clauses.filter(Boolean).join(', ')} (${zone.name})`;
}

function describeRecurrence(timing: Exclude<CanonicalTiming, { kind: 'once' }>): string {
  if (timing.kind === 'cron') return describeCron(timing.expression, 'timing.expression');
  const start = parseWallTime(timing.start);
  if (timing.kind === 'every') {
    return `Every ${describeInterval(timing.interval, 'timing.interval')}, starting ${dateAndTimeInWords(start)}`;
  }
  const zone = zoneNamed(timing.timeZone);
  return describeRule(parseRule(timing.rule, start, zone, 'timing.rule'), zone);
}

function describeDates(dates: readonly string[]): string {
  const named = dates.slice(0, MAX_DATES_NAMED).map((date) => dateInWords(parseWallTime(`${date}T00:00:00`)));
  const others = dates.length - named.length;
  return listed(others > 0 ? [...named, counted(others, 'more date')] : named);
}
