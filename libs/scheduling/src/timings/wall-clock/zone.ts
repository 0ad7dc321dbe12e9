import { LRUCache } from 'lru-cache';
import { Temporal } from 'temporal-polyfill';
import { DAY, HOUR, InvalidInput, MINUTE, SECOND } from '#foundation';
import { spend } from '../budget.js';
import { dayOf } from './dates.js';

/** A change of a zone's offset from UTC. The offset `after` holds from the instant `at`. */
export interface ClockChange {
  at: number;
  before: number;
  after: number;
}

const MAX_CACHED_DAYS = 400;
const STEPS_PER_LOOK_UP = 50;
const OFFSET = /GMT([+−-])(\d\d):(\d\d)(?::(\d\d))?/;

/** A zone's offsets, cached by day. No zone changes its clocks twice in two days, or by more than a day. */
export class Zone {
  private readonly days = new Map<number, ClockChange>();
  private readonly format: Intl.DateTimeFormat;

  constructor(readonly name: string) {
    this.format = new Intl.DateTimeFormat('en-US', { timeZone: name, hour: 'numeric', timeZoneName: 'longOffset' });
  }

  offsetAt(instant: number): number {
    const { at, before, after } = this.offsetsOn(dayOf(instant));
    return instant < at ? before : after;
  }

  wallTimeAt(instant: number): number {
    return instant + this.offsetAt(instant);
  }

  /** A wall time in a gap comes later by the length of the gap; one that repeats is taken the first time. */
  instantOf(wall: number): number {
    const change = this.changeBetween(wall - DAY, wall + DAY);
    if (!change) return wall - this.offsetAt(wall);
    return wall - (wall < change.at + Math.max(change.before, change.after) ? change.before : change.after);
  }

  /** The first change after `from`, up to and including `to`. */
  changeBetween(from: number, to: number): ClockChange | undefined {
    for (let day = dayOf(from); day <= dayOf(to); day++) {
      const change = this.offsetsOn(day);
      if (change.at > from && change.at <= to) return change;
    }
    return undefined;
  }

  /** The change during a UTC day or at its end. With none, `at` is Infinity. */
  private offsetsOn(day: number): ClockChange {
    let offsets = this.days.get(day);
    if (!offsets) {
      if (this.days.size >= MAX_CACHED_DAYS) this.days.clear();
      this.days.set(day, (offsets = this.lookUpDay(day)));
    }
    return offsets;
  }

  private lookUpDay(day: number): ClockChange {
    let [early, late] = [day * DAY, (day + 1) * DAY];
    const before = this.days.get(day - 1)?.after ?? this.lookUpOffset(early);
    const after = this.lookUpOffset(late);
    if (before === after) return { at: Infinity, before, after };
    while (late - early > SECOND) {
      const middle = early + Math.floor((late - early) / 2 / SECOND) * SECOND;
      if (this.lookUpOffset(middle) === before) early = middle;
      else late = middle;
    }
    return { at: late, before, after };
  }

  private lookUpOffset(instant: number): number {
    spend(STEPS_PER_LOOK_UP);
    const [, sign = '+', hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(this.format.format(instant)) ?? [];
    return (sign === '+' ? 1 : -1) * (Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND);
  }
}

const zones = new LRUCache<string, Zone>({ max: 1000 });

export function zoneNamed(name: string, field = 'timeZone'): Zone {
  let zone = zones.get(name);
  if (!zone) zones.set(name, (zone = new Zone(ianaName(name, field))));
  return zone;
}

function ianaName(name: string, field: string): string {
  try {
    // Only names: Temporal would also take a fixed offset.
    if (/^[a-z]/i.test(name)) return new Temporal.ZonedDateTime(0n, name).timeZoneId;
  } catch {
    // Refused below.
  }
  throw new InvalidInput(field, 'is not a known time zone; give an IANA name, such as Europe/Berlin');
}

/** The instant at which the clocks of `toZone` show what those of `fromZone` show at `instant`. */
export function sameWallTime(instant: Date, fromZone: string, toZone: string): Date {
  const [from, to] = [zoneNamed(fromZone), zoneNamed(toZone)];
  return new Date(from.name === to.name ? instant : to.instantOf(from.wallTimeAt(instant.getTime())));
}

/** `YYYY-MM-DD` */
export function localDate(instant: Date, timeZone: string): string {
  return new Date(zoneNamed(timeZone).wallTimeAt(instant.getTime())).toISOString().slice(0, -14);
}
