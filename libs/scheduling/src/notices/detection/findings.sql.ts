import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import { SWEEPS } from '../../scopes.js';

export type Symptom = 'undispatched' | 'unstarted' | 'abandoned' | 'no-worker' | 'missing';

/** A cause to raise, or one that has ended, which has no `since`. */
export interface Finding {
  kind: string;
  subject: string;
  workspace_id: string;
  ref: Symptom;
  since: Date | null;
}

export interface Lookout {
  now: Date;
  overdueBefore: Date;
  missingBefore: Date;
  /** The sweeps that this process has known of since `knownSince`. */
  sweeps: string[];
  knownSince: Date;
  retired: string[];
}

/** How many of the oldest late rows one look reads. */
const SAMPLE = 10_000;

const WAKE_MINUTE = 'tickwork.wake_minute(workspace_id, wake_at)';

// A backoff or a snooze ends at not_before, and lateness counts from there.
const READY_SINCE = 'least(wake_at, greatest(queued_at, not_before))';

// Each interruption moves not_before on, so three in a row count from the first of them. The history
// keeps only the latest attempts, so a long row counts from when the run was queued.
const INTERRUPTED_SINCE = `(
  SELECT CASE WHEN count(*) >= 20 THEN queued_at ELSE min(ended) END FROM (
    SELECT (attempt ->> 'finishedAt')::timestamptz AS ended,
      bool_and(attempt ->> 'outcome' IN ('interrupted', 'lost')) OVER (ORDER BY position DESC) AS in_row
    FROM jsonb_array_elements(ended_attempts) WITH ORDINALITY AS history (attempt, position)) attempts
  WHERE in_row HAVING count(*) >= 3 AND not_before <= max(ended) + interval '10 seconds')`;

const WAS_INTERRUPTED = `ended_attempts -> -1 ->> 'outcome' IN ('interrupted', 'lost')`;

// The parts of one statement, so that all see one snapshot. $1 to $6 are the fields of `Lookout`, in order.

/** The causes that earlier looks raised. */
const STORED = `stored AS (
  SELECT kind, subject, workspace_id, ref FROM tickwork.causes
  WHERE kind IN ('overdue', 'handler-missing') AND ref IN ('undispatched', 'unstarted', 'abandoned', 'no-worker', 'missing')
)`;

/** The oldest schedules and runs that may be late. */
const SAMPLES = `late_schedules AS (
  SELECT handler, workspace_id, wake_at AS since FROM tickwork.schedules
  WHERE ${WAKE_MINUTE} <= $2 AND wake_at <= $2 AND paused_at IS NULL
  ORDER BY ${WAKE_MINUTE} LIMIT ${SAMPLE}
), waking_runs AS (
  SELECT handler, workspace_id, least(${READY_SINCE}, CASE WHEN ${WAS_INTERRUPTED} THEN ${INTERRUPTED_SINCE} END) AS since
  FROM tickwork.runs
  WHERE ${WAKE_MINUTE} <= $1::timestamptz + interval '1 minute' AND wake_at IS NOT NULL
  ORDER BY ${WAKE_MINUTE} LIMIT ${SAMPLE}
), restarted_runs AS (
  -- Such runs go singly, so the smallest leases come first.
  SELECT handler, workspace_id, ${INTERRUPTED_SINCE} AS since
  FROM (SELECT unnest(run_ids) FROM tickwork.leases ORDER BY cardinality(run_ids) LIMIT 1000) leased (run_id),
  LATERAL (SELECT * FROM tickwork.runs WHERE id = run_id OFFSET 0) run
  WHERE stage = 'running' AND started_at > $2 AND ${WAS_INTERRUPTED}
)`;

/** Late work, by symptom. */
const LATE = `late AS (
  SELECT handler, workspace_id, 'undispatched' AS ref, since FROM late_schedules
  UNION ALL
  SELECT handler, workspace_id, 'unstarted', since FROM (TABLE waking_runs UNION ALL TABLE restarted_runs) runs WHERE since <= $2
  UNION ALL
  SELECT handler, workspace_id, 'abandoned', expires_at FROM tickwork.leases lease,
  LATERAL (SELECT handler, workspace_id FROM tickwork.runs WHERE id = ANY (run_ids) AND lease_id = lease.id OFFSET 0) run
  WHERE expires_at <= $2
  UNION ALL
  SELECT name, '${SWEEPS}', 'no-worker', $5::timestamptz
  FROM (SELECT unnest($4::text[]) WHERE $5::timestamptz <= $2 UNION SELECT subject FROM stored WHERE ref = 'no-worker') sweep (name)
  WHERE name <> ALL ($6) AND NOT EXISTS (SELECT FROM tickwork.declarations WHERE handler = name)
)`;

/** The handlers that work is waiting for, and when a worker last had each. */
const WANTED = `gated (name) AS (
  SELECT min(handler) FROM tickwork.runs WHERE stage = 'gated'
  UNION ALL
  SELECT (SELECT min(handler) FROM tickwork.runs WHERE stage = 'gated' AND handler > name) FROM gated WHERE name IS NOT NULL
), wanted AS (
  SELECT name, min(since) AS since, (SELECT max(seen_at) FROM tickwork.declarations WHERE handler = name COLLATE "default") AS seen_at
  FROM (
    SELECT name, NULL::timestamptz AS since FROM gated WHERE name IS NOT NULL
    UNION ALL SELECT handler, since FROM late WHERE ref IN ('undispatched', 'unstarted')) waiting
  GROUP BY name
)`;

/** The causes that hold now. */
const FOUND = `found AS (
  SELECT 'overdue' AS kind, handler COLLATE "default" AS subject, workspace_id, ref, min(since) AS since FROM late
  WHERE handler NOT IN (SELECT handler FROM tickwork.holds) GROUP BY handler, workspace_id, ref
  UNION ALL
  SELECT 'handler-missing', name COLLATE "default", '', 'missing', coalesce(seen_at, since, $3) FROM wanted
  WHERE coalesce(seen_at <= $3,
    least(since, (
      SELECT min(queued_at) FROM (
        SELECT queued_at FROM tickwork.runs WHERE stage = 'gated' AND handler = name ORDER BY workspace_id, id LIMIT 1000) first_gated
    )) <= $3)
)`;

/** How late work and missing handlers differ from the stored causes. Reads no idle schedule and no finished run. */
export async function findDifferences(tx: EntityManager, lookout: Lookout): Promise<Finding[]> {
  // The planner overrates this statement, and compiling it would take far longer than running it.
  await rows(tx, 'SET LOCAL jit = off');
  return rows(
    tx,
    `WITH RECURSIVE ${STORED}, ${SAMPLES}, ${LATE}, ${WANTED}, ${FOUND}
     SELECT kind, subject, workspace_id, ref, since FROM found FULL JOIN stored USING (kind, subject, workspace_id, ref)
     WHERE stored.kind IS NULL OR (found.kind IS NULL AND CASE ref
       -- What a full sample leaves out may still be late.
       WHEN 'undispatched' THEN (SELECT count(*) FROM late_schedules) < ${SAMPLE}
       WHEN 'unstarted' THEN (SELECT count(*) FROM waking_runs WHERE since <= $2) < ${SAMPLE}
       ELSE true END)`,
    [lookout.now, lookout.overdueBefore, lookout.missingBefore, lookout.sweeps, lookout.knownSince, lookout.retired],
  );
}

export async function clearFindings(tx: EntityManager, findings: Finding[]): Promise<void> {
  if (findings.length === 0) return;
  await rows(
    tx,
    `DELETE FROM tickwork.causes c USING jsonb_to_recordset($1) AS ended (kind text, subject text, workspace_id text, ref text)
     WHERE (c.kind, c.subject, c.workspace_id, c.ref) = (ended.kind, ended.subject, ended.workspace_id, ended.ref)`,
    [JSON.stringify(findings)],
  );
}
