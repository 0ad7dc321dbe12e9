import type { EntityManager } from 'typeorm';
import { LATEST_INSTANT, newId, rows } from '#foundation';
import { jitterOffset } from '../schedules/schedule.js';
import { REPUBLISH_AFTER, takeTurnsSql, type ReadyRun, type Turn } from './due-work.sql.js';
import type { ClaimedSchedule, Plan } from './plan.js';

const UNDER_WAY = `stage IN ('timed', 'gated', 'published', 'running')`;

export function lockDueSchedules(tx: EntityManager, turns: Turn[], now: Date): Promise<ClaimedSchedule[]> {
  const columns = `id, workspace_id, handler, timing, policies, run_limit, jitter_ms, next_run_at, superseded, runs_made,
    failed_run_ids, paused_at, resumed_at`;
  return rows(tx, takeTurnsSql('schedules', columns), [JSON.stringify(turns), now]);
}

export interface UnfinishedRuns {
  schedule_id: string;
  busy_since: Date | null;
  parked: number;
  failed: boolean;
}

/** A statement of its own, so that it sees whatever the last holder of each schedule's lock wrote. */
export function unfinishedRuns(tx: EntityManager, scheduleIds: string[]): Promise<UnfinishedRuns[]> {
  return rows(
    tx,
    `SELECT schedule_id, min(queued_at) FILTER (WHERE ${UNDER_WAY}) AS busy_since,
       count(*) FILTER (WHERE stage = 'parked')::integer AS parked, bool_or(stage = 'failed') AS failed
     FROM tickwork.runs WHERE schedule_id = ANY ($1) AND closed_at IS NULL GROUP BY schedule_id`,
    [scheduleIds],
  );
}

export interface Release {
  id: string;
  /** Null for all. */
  count: number | null;
  paused: boolean;
  blocked: boolean;
}

/** Lets the oldest parked runs go. Answers with the schedules that had any. */
export async function releaseParked(tx: EntityManager, releases: Release[], now: Date): Promise<Set<string>> {
  if (releases.length === 0) return new Set();
  const released = await rows<{ schedule_id: string }>(
    tx,
    `UPDATE tickwork.runs SET stage = 'timed', wake_at = greatest(not_before, $2), queued_at = $2
     WHERE id = ANY (ARRAY(
       SELECT parked.id FROM jsonb_to_recordset($1) AS release (id uuid, count integer, paused boolean, blocked boolean),
       LATERAL (
         SELECT id FROM (
           SELECT id, due_at, trigger_number FROM tickwork.runs
           WHERE schedule_id = release.id AND closed_at IS NULL AND stage = 'parked' AND (forced OR NOT paused)
             AND (origin = 'trigger' OR ended_attempts IS NOT NULL OR NOT blocked)
           OFFSET 0) unordered -- or the planner may walk the schedule's whole history for its order
         ORDER BY due_at, trigger_number LIMIT release.count) parked))
     RETURNING schedule_id`,
    [JSON.stringify(releases), now],
  );
  return new Set(released.map((run) => run.schedule_id));
}

export interface NewRun extends ReadyRun {
  /** Set if the occurrence was skipped. */
  skipped: { scheduleId: string; dueAt: string } | null;
}

/** A burst names the same few instants thousands of times, and writing one out is slow. */
function instantWriter(): (ms: number | null | undefined) => string | undefined {
  const written = new Map<number, string>();
  return (ms) => {
    if (ms === null || ms === undefined) return undefined;
    if (!written.has(ms)) written.set(ms, new Date(ms).toISOString());
    return written.get(ms);
  };
}

/** Advances the schedules and creates their runs. The unique key drops an occurrence that has a run already. */
export function storePlans(tx: EntityManager, plans: Map<ClaimedSchedule, Plan>, now: Date): Promise<NewRun[]> {
  const instant = instantWriter();
  const advances = [];
  const occurrences = [];
  for (const [schedule, plan] of plans) {
    const { id } = schedule;
    advances.push({
      id,
      next: instant(plan.next),
      // Jitter can pass the year 9999, which PostgreSQL would refuse along with the whole claim.
      wake: instant(plan.wakeAt && Math.min(plan.wakeAt, LATEST_INSTANT)),
      last: instant(plan.occurrences.at(-1)?.dueAt),
      made: plan.runsMade,
      superseded: plan.superseded.length > 0 ? plan.superseded : undefined,
    });
    for (const { dueAt, stretch, skipReason, skippedUntil } of plan.occurrences) {
      occurrences.push({
        id: newId(new Date(dueAt)),
        schedule: id,
        due: instant(dueAt),
        jitter: jitterOffset(schedule),
        earlier: stretch && { payload: stretch.payload },
        reason: skipReason,
        until: instant(skippedUntil),
      });
    }
  }
  return rows(
    tx,
    `WITH advanced AS (
       UPDATE tickwork.schedules s
       SET next_run_at = next, wake_at = wake, last_due_at = greatest(last_due_at, last), runs_made = made, superseded = plan.superseded
       FROM jsonb_to_recordset($1)
         AS plan (id uuid, next timestamptz, wake timestamptz, last timestamptz, made integer, superseded jsonb)
       WHERE s.id = plan.id
       RETURNING s.id, workspace_id, handler, owner_type, owner_id, payload, policies)
     INSERT INTO tickwork.runs (id, schedule_id, due_at, jitter_offset, stage, queued_at, wake_at, finished_at, closed_at, origin,
       workspace_id, handler, owner_type, owner_id, payload, policies, reason, skipped_until)
     SELECT run.id, schedule, due, jitter, CASE WHEN reason IS NULL THEN 'published' ELSE 'skipped' END::tickwork.stage, $3,
       CASE WHEN reason IS NULL THEN $4::timestamptz END, ended, ended, 'timing', workspace_id, handler, owner_type, owner_id,
       CASE WHEN earlier IS NULL THEN payload ELSE nullif(earlier -> 'payload', 'null') END, policies, reason, until
     FROM jsonb_to_recordset($2) AS run (id uuid, schedule uuid, due timestamptz, jitter integer, earlier jsonb, reason text, until timestamptz)
       JOIN advanced ON advanced.id = schedule,
       LATERAL (SELECT CASE WHEN reason IS NOT NULL THEN $3::timestamptz END AS ended) closing
     ON CONFLICT ON CONSTRAINT one_run_per_occurrence DO NOTHING
     RETURNING id, workspace_id, handler,
       CASE WHEN reason IS NOT NULL THEN json_build_object('scheduleId', schedule_id, 'dueAt', due_at) END AS skipped`,
    [JSON.stringify(advances), JSON.stringify(occurrences), now, new Date(now.getTime() + REPUBLISH_AFTER)],
  );
}

/**
 * Marks these schedules' runs, so that their success wakes the schedule. The row lock orders this against the finish.
 * Where no run can be marked, it is finishing now or has finished, so the dispatcher looks again in a moment.
 */
export async function awaitRuns(tx: EntityManager, scheduleIds: string[], now: Date): Promise<void> {
  if (scheduleIds.length === 0) return;
  await rows(
    tx,
    `WITH under_way AS MATERIALIZED (
       SELECT id, schedule_id, awaited FROM tickwork.runs
       WHERE schedule_id = ANY ($1) AND closed_at IS NULL AND ${UNDER_WAY} FOR NO KEY UPDATE SKIP LOCKED
     ), marked AS (
       UPDATE tickwork.runs SET awaited = true WHERE id = ANY (ARRAY(SELECT id FROM under_way WHERE NOT awaited)))
     UPDATE tickwork.schedules SET wake_at = least(wake_at, $2::timestamptz + '50 ms')
     WHERE id = ANY (ARRAY(SELECT unnest($1::uuid[]) EXCEPT SELECT schedule_id FROM under_way))`,
    [scheduleIds, now],
  );
}
