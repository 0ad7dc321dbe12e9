import { isDeepStrictEqual as isSame } from 'node:util';
import { Conflict, HOUR } from '#foundation';
import { sameWallTime, seriesOf, type Series, type Timing } from '../timings/index.js';
import { lastOccurrence } from './last-occurrence.js';
import type { Definition, ScheduleRow, Stretch } from './schedule.js';

const MAX_STRETCHES = 1000;
const LONGEST_USUAL_GAP = 3 * HOUR;

export interface Redefinition {
  row: ScheduleRow;
  /** Which unfinished runs take the new payload: none, those that had the old one, or all. */
  corrects: 'none' | 'same' | 'all';
}

export function firstOccurrence(timing: Timing, from: Date): Date | null {
  return timing.kind === 'once' ? new Date(timing.at) : seriesOf(timing).next(new Date(from.getTime() - 1));
}

/** The schedule under a new definition, or null if nothing differs. No due occurrence is lost or repeated. */
export function redefine(old: ScheduleRow, definition: Definition & { from?: Date }, now: Date): Redefinition | null {
  const { timing, payload, policies, run_limit, jitter_ms } = definition;
  const changes = { timing, payload, policies, run_limit, jitter_ms };
  if (Object.entries(changes).every(([field, value]) => isSame(old[field as keyof Definition], value))) return null;

  const row = { ...old, ...changes, updated_at: now };
  const timingChanged = !isSame(old.timing, timing);
  const corrects =
    old.pause_cause === 'invalid' ? 'all' : timingChanged || isSame(old.payload, payload) ? 'none' : 'same';
  let stretches = old.superseded ?? [];
  if (timingChanged) {
    const due = dueStretch(old, now);
    if (due) stretches = [...stretches, due];
    row.next_run_at = nextUnderNewTiming(old, definition, due, now);
  } else if (old.run_limit !== null && old.runs_made >= old.run_limit && timing.kind !== 'once') {
    row.next_run_at = seriesOf(timing).next(new Date(Math.max(now.getTime(), Number(old.last_due_at))));
  }
  if (stretches.length > MAX_STRETCHES) {
    throw new Conflict(`This schedule is behind by ${MAX_STRETCHES} changes of timing. Let it catch up, or remove it`);
  }
  stretches = stretches.map((stretch) => ({
    ...stretch,
    timing: corrects === 'all' && !workingSeries(stretch.timing, stretch.next) ? timing : stretch.timing,
    payload:
      corrects === 'all' || (corrects === 'same' && isSame(stretch.payload, old.payload)) ? payload : stretch.payload,
  }));
  const spent = run_limit !== null && old.runs_made >= run_limit;
  row.superseded = spent || stretches.length === 0 ? null : stretches;
  if (spent) row.next_run_at = null;
  return { row, corrects };
}

function dueStretch({ timing, payload, next_run_at }: ScheduleRow, now: Date): Stretch | null {
  return next_run_at && next_run_at <= now
    ? { timing, payload, next: next_run_at.getTime(), until: now.getTime() }
    : null;
}

function nextUnderNewTiming(
  old: ScheduleRow,
  { timing, from: notBefore }: { timing: Timing; from?: Date },
  due: Stretch | null,
  now: Date,
): Date | null {
  if (timing.kind === 'once') {
    const at = new Date(timing.at);
    // At or before this mark, the unique key can no longer tell whether the instant has run.
    return old.pruned_through && at <= old.pruned_through ? null : at;
  }
  const series = seriesOf(timing);
  const oldSeries = workingSeries(old.timing, now.getTime());
  const lastOfOld = Math.max(old.last_due_at?.getTime() ?? -Infinity, endOf(due ?? old.superseded?.at(-1)));
  let after = Math.max(now.getTime() - 1, lastOfOld);
  if (oldSeries?.followsWallClock && series.followsWallClock && oldSeries.timeZone !== series.timeZone) {
    const inNewZone = (instant: number): number =>
      sameWallTime(new Date(instant), oldSeries.timeZone, series.timeZone).getTime();
    const pending = (due ? oldSeries.next(now) : old.next_run_at)?.getTime();
    if (pending !== undefined && isSame({ ...old.timing, timeZone: '' }, { ...timing, timeZone: '' })) {
      // Go on from the same wall time, even if it is past in the new zone. A gap may have moved `pending` later.
      const from = pending - LONGEST_USUAL_GAP;
      after = inNewZone(lastOccurrence(oldSeries, from, pending - 1) ?? from);
      // Two wall times that land on one instant are one occurrence.
      if (series.next(new Date(after))?.getTime() === lastOfOld) after = lastOfOld;
    } else if (Number.isFinite(lastOfOld)) {
      after = Math.max(after, inNewZone(lastOfOld));
    }
  }
  return series.next(new Date(Math.max(after, (notBefore?.getTime() ?? -Infinity) - 1)));
}

function endOf(stretch: Stretch | undefined): number {
  const series = stretch && workingSeries(stretch.timing, stretch.next);
  return series ? (lastOccurrence(series, stretch.next, stretch.until) ?? stretch.next) : (stretch?.next ?? -Infinity);
}

/** A put must be able to mend a stored timing that no longer works. */
function workingSeries(timing: Timing, at: number): Series | null {
  try {
    const series = seriesOf(timing);
    series.next(new Date(at));
    return series;
  } catch {
    return null;
  }
}
