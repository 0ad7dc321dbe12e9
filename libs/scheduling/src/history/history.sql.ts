import type { EntityManager } from 'typeorm';
import { lowestId, onlyRow, rows } from '#foundation';
import { PASS_FAILED } from '../sweeps/pass-state.sql.js';
import { RECORD_QUARANTINED } from '../sweeps/records/quarantine.sql.js';

/**
 * Looks at the next `limit` runs that were due before `cutoff`, and removes those that also closed before it.
 * A run goes only together with its schedule's mark, so one whose schedule is locked is left for the next time.
 */
export function pruneRuns(
  tx: EntityManager,
  cutoff: Date,
  afterId: string | null,
  limit: number,
): Promise<{ changed: number; next: string | null }> {
  return onlyRow(
    tx,
    `WITH seen AS (
       SELECT id, schedule_id, closed_at FROM tickwork.runs WHERE ($1::uuid IS NULL OR id > $1) AND id < $2 ORDER BY id LIMIT $4),
     owners AS (SELECT ARRAY(SELECT DISTINCT schedule_id FROM seen WHERE closed_at < $3) AS ids),
     locked AS (
       SELECT id FROM tickwork.schedules WHERE id = ANY ((SELECT ids FROM owners)::uuid[]) FOR NO KEY UPDATE SKIP LOCKED),
     busy AS (
       SELECT id FROM tickwork.schedules WHERE id = ANY ((SELECT ids FROM owners)::uuid[]) EXCEPT SELECT id FROM locked),
     removed AS (
       DELETE FROM tickwork.runs
       WHERE id = ANY (ARRAY(SELECT id FROM seen WHERE closed_at < $3 AND schedule_id NOT IN (SELECT id FROM busy)))
         AND closed_at < $3
       RETURNING id, schedule_id, due_at, trigger_number),
     steps AS (DELETE FROM tickwork.steps WHERE run_id = ANY (ARRAY(SELECT id FROM removed))),
     marked AS (
       UPDATE tickwork.schedules SET pruned_through = greatest(pruned_through, latest.due_at)
       FROM (SELECT schedule_id, max(due_at) AS due_at FROM removed WHERE trigger_number = 0 GROUP BY schedule_id) AS latest
       WHERE id = latest.schedule_id)
     SELECT (SELECT count(*)::integer FROM removed) AS changed, (SELECT id FROM seen ORDER BY id OFFSET $4 - 1) AS next`,
    [afterId, lowestId(cutoff), cutoff, limit],
  );
}

/** A pass is gone when this process lacks it, and either its sweep is retired or no other has run it since `cutoff`. */
export async function forgetGonePasses(
  tx: EntityManager,
  cutoff: Date,
  known: string[],
  retired: string[],
): Promise<void> {
  await rows(
    tx,
    `WITH gone AS (
       DELETE FROM tickwork.passes WHERE pass <> ALL ($2) AND (ran_at < $1 OR split_part(pass, '/', 1) = ANY ($3)) RETURNING pass)
     DELETE FROM tickwork.causes WHERE kind = $4 AND subject IN (SELECT pass FROM gone)`,
    [cutoff, known, retired, PASS_FAILED],
  );
}

export async function pruneSetAside(tx: EntityManager, cutoff: Date, limit: number): Promise<number> {
  const { count } = await onlyRow<{ count: number }>(
    tx,
    `WITH removed AS (
       DELETE FROM tickwork.set_aside_records WHERE ctid = ANY (ARRAY(
         SELECT ctid FROM tickwork.set_aside_records
         WHERE retry_at < $1 OR pass NOT IN (SELECT pass FROM tickwork.passes) LIMIT $2 FOR UPDATE SKIP LOCKED))
       RETURNING pass, workspace_id, record_id),
     cleared AS (DELETE FROM tickwork.causes WHERE kind = $3 AND (subject, workspace_id, ref) IN (SELECT * FROM removed))
     SELECT count(*)::integer FROM removed`,
    [cutoff, limit, RECORD_QUARANTINED],
  );
  return count;
}
