import { LRUCache } from 'lru-cache';
import { DAY, InvalidInput } from '#foundation';
import { spend, withinBudget } from './budget.js';
import { canonicalTiming } from './canonical.js';
import { cronRecurrence } from './cron/cron-recurrence.js';
import { everyRecurrence } from './every/every-recurrence.js';
import { rruleRecurrence } from './rrule/rrule-recurrence.js';
import type { CanonicalTiming, Recurrence, Timing } from './timing.js';
import { dayOf, FIRST_INSTANT, LAST_INSTANT, parseWallTime } from './wall-clock/dates.js';
import { zoneNamed, type Zone } from './wall-clock/zone.js';

export interface Series {
  /** The first occurrence after `after`, or null when the series has ended. Throws if it is too costly to find. */
  next(after: Date): Date | null;
  readonly timeZone: string;
  /** Whether occurrences keep their local time of day when the zone's offset changes. */
  readonly followsWallClock: boolean;
}

export const TOO_COSTLY = 'is too costly to work out: it never occurs, occurs too rarely, or counts from too long ago';

const STEPS_PER_OCCURRENCE = 20;

/** A recurrence within its bounds and without its excepted dates. */
export class BoundedSeries implements Series {
  readonly recurrence: Recurrence;
  readonly endsAt: number = LAST_INSTANT;
  private readonly zone: Zone;
  private readonly startsAt: number = FIRST_INSTANT;
  private readonly exceptedDays?: Set<number>;
  private lastFrom = NaN;
  private lastAnswer = NaN;

  constructor(timing: CanonicalTiming, path: string) {
    this.zone = zoneNamed(timing.kind === 'once' ? 'UTC' : timing.timeZone);
    this.recurrence = recurrenceOf(timing, this.zone, path);
    if (timing.kind === 'once') return;
    if (timing.startsAt) this.startsAt = Date.parse(timing.startsAt);
    if (timing.endsAt) this.endsAt = Date.parse(timing.endsAt);
    if (timing.except) this.exceptedDays = new Set(timing.except.map((day) => dayOf(parseWallTime(`${day}T00:00:00`))));
  }

  get timeZone(): string {
    return this.zone.name;
  }

  get followsWallClock(): boolean {
    return this.recurrence.followsWallClock;
  }

  next(after: Date): Date | null {
    const from = after.getTime() + 1;
    if (Number.isNaN(from)) throw new InvalidInput('after', 'must be a valid date');
    if (!(from >= this.lastFrom && from <= this.lastAnswer)) {
      this.lastAnswer = withinBudget('timing', TOO_COSTLY, () => this.firstFrom(from));
      this.lastFrom = from;
    }
    return this.lastAnswer === Infinity ? null : new Date(this.lastAnswer);
  }

  firstFrom(instant: number): number {
    for (let from = Math.max(instant, this.startsAt); from <= this.endsAt;) {
      spend(STEPS_PER_OCCURRENCE);
      const found = this.recurrence.firstFrom(from);
      if (found > this.endsAt) break;
      if (!this.exceptedDays) return found;
      const wall = this.zone.wallTimeAt(found);
      if (!this.exceptedDays.has(dayOf(wall))) return found;
      const midnight = found + (dayOf(wall) + 1) * DAY - wall;
      from = this.zone.changeBetween(found, midnight)?.at ?? midnight;
    }
    return Infinity;
  }
}

function recurrenceOf(timing: CanonicalTiming, zone: Zone, path: string): Recurrence {
  switch (timing.kind) {
    case 'cron':
      return cronRecurrence(timing, zone, path);
    case 'rrule':
      return rruleRecurrence(timing, zone, path);
    case 'every':
      return everyRecurrence(timing, zone, path);
    case 'once': {
      const at = Date.parse(timing.at);
      return { followsWallClock: false, firstFrom: (instant) => (instant <= at ? at : Infinity) };
    }
  }
}

const cached = new LRUCache<string, Series>({
  max: 25_000,
  maxSize: 4_000_000,
  sizeCalculation: (_series, json) => json.length,
});

export function seriesOf(timing: Timing): Series {
  const json = JSON.stringify(timing);
  let series = cached.get(json);
  if (!series) cached.set(json, (series = new BoundedSeries(canonicalTiming(timing, 'timing'), 'timing')));
  return series;
}
