import { DAY } from '#foundation';
import type { Calendar } from './calendar.js';
import type { Zone } from './zone.js';

/** The first occurrence from an instant on, when each of the calendar's wall times occurs once. */
export function firstByWallClock(calendar: Calendar, zone: Zone, from: number): number {
  const change = zone.changeBetween(from - DAY, from);
  if (!change || from >= change.at + Math.abs(change.after - change.before)) {
    return earliestInstant(calendar, zone, zone.wallTimeAt(from));
  }
  // The clocks went back, and the wall times that they show now have had their turn.
  if (change.after < change.before) return earliestInstant(calendar, zone, change.at + change.before);

  // The clocks went forward, and wall times from the gap are still to come.
  const skipped = calendar.firstFrom(from + change.before);
  const shifted = skipped < change.at + change.after ? skipped - change.before : Infinity;
  return Math.min(shifted, earliestInstant(calendar, zone, from + change.after));
}

function earliestInstant(calendar: Calendar, zone: Zone, fromWall: number): number {
  const wall = calendar.firstFrom(fromWall);
  if (wall === Infinity) return Infinity;
  const instant = zone.instantOf(wall);
  const gap = zone.wallTimeAt(instant) !== wall && zone.changeBetween(instant - DAY, instant);
  // A wall time moved out of a gap can be overtaken by one from just after the gap.
  return gap ? Math.min(instant, calendar.firstFrom(gap.at + gap.after) - gap.after) : instant;
}

/** The first instant at which the clocks show one of the calendar's wall times: never in a gap, twice in a repeat. */
export function firstByElapsedTime(calendar: Calendar, zone: Zone, instant: number): number {
  for (let from = instant; ;) {
    const offset = zone.offsetAt(from);
    const found = calendar.firstFrom(from + offset) - offset;
    const horizon = Math.min(found, from + 2 * DAY);
    const change = zone.changeBetween(from, horizon);
    if (change) from = change.at;
    else if (found === horizon || found === Infinity) return found;
    // Changes on the way to a distant wall time do not matter, only those near it.
    else from = Math.max(horizon, found - 2 * DAY);
  }
}
