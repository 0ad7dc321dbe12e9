import { DAY } from '#foundation';
import type { EveryTiming, Recurrence } from '../timing.js';
import { dayOf, firstDayOf, monthOf, parseWallTime } from '../wall-clock/dates.js';
import type { Zone } from '../wall-clock/zone.js';
import { parseInterval } from './interval.js';

export function everyRecurrence(timing: EveryTiming, zone: Zone, path: string): Recurrence {
  const { months, days, elapsed, average } = parseInterval(timing.interval, `${path}.interval`);
  const start = parseWallTime(timing.start);
  const followsWallClock = months > 0 || days > 0;
  // The start is only a rough origin for wall-clock intervals, which spares a look-up of its offset.
  const origin = followsWallClock ? start : zone.instantOf(start);
  const occurrence = (n: number): number =>
    (followsWallClock ? zone.instantOf(addMonths(start, n * months) + n * days * DAY) : origin) + n * elapsed;

  return {
    followsWallClock,
    firstFrom(instant) {
      let n = Math.max(0, Math.ceil((instant - origin) / average));
      while (n > 0 && occurrence(n - 1) >= instant) n--;
      while (occurrence(n) < instant) n++;
      return occurrence(n);
    },
  };
}

/** A date that the month lacks becomes its last. */
function addMonths(wall: number, months: number): number {
  if (months === 0) return wall;
  const day = dayOf(wall);
  const { year, number, firstDay } = monthOf(day);
  const sameDate = firstDayOf(year, number + months) + day - firstDay;
  const lastDate = firstDayOf(year, number + months + 1) - 1;
  return wall + (Math.min(sameDate, lastDate) - day) * DAY;
}
