import { MINUTE } from '#foundation';
import type { Policies } from '../handlers/policies.js';
import { lastOccurrence } from '../schedules/last-occurrence.js';
import { jitterOffset, type ScheduleRow, type Stretch } from '../schedules/schedule.js';
import { seriesOf } from '../timings/index.js';

/** Under `catchUp: none`, an occurrence later than this was missed. */
const MISSED_AFTER = MINUTE;

/** Past this many in a row, missed occurrences share one record. */
const SKIPS_RECORDED_SINGLY = 100;

const OVERLAPPED = { reason: 'The run before it was not finished (overlap: skip)', olderThan: 0 };

export type ClaimedSchedule = Pick<
  ScheduleRow,
  | 'id'
  | 'workspace_id'
  | 'handler'
  | 'timing'
  | 'policies'
  | 'run_limit'
  | 'jitter_ms'
  | 'next_run_at'
  | 'superseded'
  | 'runs_made'
  | 'failed_run_ids'
  | 'paused_at'
  | 'resumed_at'
>;

/** What a schedule's unfinished runs mean for its next ones. */
export interface Standing {
  /** When the oldest of the runs under way was queued. */
  busySince: number | null;
  blocked: boolean;
}

export interface Occurrence {
  dueAt: number;
  /** Set if it belongs to an earlier definition. */
  stretch?: Stretch;
  skipReason?: string;
  skippedUntil?: number;
}

export interface Plan {
  occurrences: Occurrence[];
  next: number | null;
  superseded: Stretch[];
  runsMade: number;
  /** Null when the schedule has ended, or waits for nothing but one of its runs. */
  wakeAt: number | null;
  waits: boolean;
}

/** Applies a schedule's policies to its due occurrences. Throws if its timing does. */
export function planSchedule(
  schedule: ClaimedSchedule,
  policies: Policies,
  standing: Standing,
  now: number,
  maxRuns: number,
): Plan {
  const plan = emptyPlan(schedule);
  const offset = jitterOffset(schedule);
  const horizon = now - offset;
  let { busySince } = standing;
  let skips = 0;

  for (;;) {
    if (schedule.run_limit !== null && plan.runsMade >= schedule.run_limit)
      return { ...plan, next: null, superseded: [] };
    const [stretch] = plan.superseded;
    const dueAt = stretch?.next ?? plan.next;
    if (dueAt === null) return plan;
    const enough =
      (policies.overlap === 'allow' && plan.occurrences.length - skips >= maxRuns) || skips > 2 * SKIPS_RECORDED_SINGLY;
    if (dueAt > horizon || enough) return { ...plan, wakeAt: Math.max(dueAt + offset, now) };
    if (standing.blocked) return { ...plan, waits: true };

    const series = seriesOf(stretch?.timing ?? schedule.timing);
    let following = series.next(new Date(dueAt))?.getTime() ?? null;
    if (stretch && following !== null && following > stretch.until) following = null;
    const successor = following ?? (stretch ? (plan.superseded[1]?.next ?? plan.next) : null);
    const overtaken = successor !== null && successor <= horizon;

    const occurrence: Occurrence = { dueAt, stretch };
    const isFree = busySince === null || policies.overlap === 'allow';
    const overlaps = policies.overlap === 'skip' && busySince !== null && dueAt + offset > busySince;
    const missed =
      missedBy(policies, horizon - dueAt, overtaken, dueAt + offset < Number(schedule.resumed_at)) ??
      (overlaps ? OVERLAPPED : null);
    if (missed) {
      occurrence.skipReason = missed.reason;
      if (++skips > SKIPS_RECORDED_SINGLY && following !== null) {
        const through = Math.min(horizon - missed.olderThan, stretch?.until ?? Infinity);
        const lastMissed = lastOccurrence(series, following, through);
        if (lastMissed !== null) occurrence.skippedUntil = following = lastMissed;
      }
    } else if (isFree) {
      busySince ??= now;
      plan.runsMade++;
    } else {
      const missedAt = whenMissed(policies, dueAt, successor);
      return { ...plan, waits: true, wakeAt: missedAt === Infinity ? null : missedAt + offset };
    }

    plan.occurrences.push(occurrence);
    if (!stretch) plan.next = following;
    else
      plan.superseded = [...(following === null ? [] : [{ ...stretch, next: following }]), ...plan.superseded.slice(1)];
  }
}

export function emptyPlan(schedule: ClaimedSchedule): Plan {
  return {
    occurrences: [],
    next: schedule.next_run_at?.getTime() ?? null,
    superseded: schedule.superseded ?? [],
    runsMade: schedule.runs_made,
    wakeAt: null,
    waits: false,
  };
}

export const EXPIRED = 'It was later than expiresAfter allows';

/** `olderThan` says how old later occurrences must be to be missed for the same reason. */
function missedBy(
  { catchUp, expiresAfter }: Policies,
  lateness: number,
  overtaken: boolean,
  fellInPause: boolean,
): { reason: string; olderThan: number } | null {
  if (catchUp === 'latest' && overtaken)
    return { reason: 'A later occurrence was due (catchUp: latest)', olderThan: 0 };
  if (catchUp === 'none' && (overtaken || fellInPause || lateness > MISSED_AFTER)) {
    return { reason: 'Its time was missed (catchUp: none)', olderThan: 0 };
  }
  return expiresAfter !== null && lateness > expiresAfter ? { reason: EXPIRED, olderThan: expiresAfter + 1 } : null;
}

/** When an occurrence that waits its turn comes to be missed. The ones behind it are judged from then on. */
function whenMissed({ catchUp, expiresAfter }: Policies, dueAt: number, successor: number | null): number {
  const grace = Math.min(expiresAfter ?? Infinity, catchUp === 'none' ? MISSED_AFTER : Infinity);
  return Math.min(dueAt + grace + 1, catchUp === 'all' ? Infinity : (successor ?? Infinity));
}
