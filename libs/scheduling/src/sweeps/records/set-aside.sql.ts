import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { WorkspaceIds } from '../candidates.sql.js';
import type { PassDefinition } from '../definition.js';
import { RECORD_QUARANTINED } from './quarantine.sql.js';

export interface RecordFailure {
  id: string;
  error: string;
}

export interface Deferral {
  id: string;
  retryAt: Date;
  untilDrained: boolean;
}

/** Counts a failure against each record. Answers those that it has quarantined. */
export async function countFailures(
  tx: EntityManager,
  { key, attempts, backoff }: PassDefinition<unknown>,
  workspaceId: string,
  failures: RecordFailure[],
  now: Date,
): Promise<RecordFailure[]> {
  if (failures.length === 0) return [];
  return rows(
    tx,
    `WITH counted AS (
       INSERT INTO tickwork.set_aside_records (pass, workspace_id, record_id, error, failures, quarantined_at, retry_at)
       SELECT $1, $2, id, error, failures, CASE WHEN failures >= $5 THEN $4::timestamptz END,
         CASE WHEN failures >= $5 THEN 'infinity' ELSE $4 + least($7, $6 * 2 ^ least(failures - 1, 50)) * interval '1 ms' END
       FROM jsonb_to_recordset($3) AS failure (id text, error text), LATERAL (
         SELECT coalesce(max(failures), 0) + 1 AS failures FROM tickwork.set_aside_records
         WHERE pass = $1 AND workspace_id = $2 AND record_id = failure.id) AS so_far
       ON CONFLICT (pass, workspace_id, record_id) DO UPDATE
         SET error = excluded.error, failures = excluded.failures, quarantined_at = excluded.quarantined_at,
           retry_at = excluded.retry_at, until_drained = false
       RETURNING record_id, error, quarantined_at)
     SELECT record_id AS id, error FROM counted WHERE quarantined_at IS NOT NULL`,
    [key, workspaceId, JSON.stringify(failures), now, attempts, backoff.first, backoff.max],
  );
}

export async function deferRecords(
  tx: EntityManager,
  pass: string,
  workspaceId: string,
  deferrals: Deferral[],
): Promise<void> {
  if (deferrals.length === 0) return;
  await rows(
    tx,
    `INSERT INTO tickwork.set_aside_records (pass, workspace_id, record_id, retry_at, until_drained)
     SELECT $1, $2, id, "retryAt", "untilDrained"
     FROM jsonb_to_recordset($3) AS deferral (id text, "retryAt" timestamptz, "untilDrained" boolean)
     ON CONFLICT (pass, workspace_id, record_id) DO UPDATE SET retry_at = excluded.retry_at, until_drained = excluded.until_drained`,
    [pass, workspaceId, JSON.stringify(deferrals)],
  );
}

/** Forgets the records' failures and deferrals, and ends their quarantine. */
export async function forgetRecords(
  tx: EntityManager,
  pass: string,
  { workspaceId, ids }: WorkspaceIds,
): Promise<void> {
  await rows(
    tx,
    `WITH forgotten AS (
       DELETE FROM tickwork.set_aside_records WHERE pass = $1 AND workspace_id = $2 AND record_id = ANY ($3)
       RETURNING record_id, quarantined_at)
     DELETE FROM tickwork.causes WHERE kind = $4 AND subject = $1 AND workspace_id = $2
       AND ref = ANY (ARRAY(SELECT record_id FROM forgotten WHERE quarantined_at IS NOT NULL))`,
    [pass, workspaceId, ids, RECORD_QUARANTINED],
  );
}

/** Brings back the records that were waiting only for other work to have its turn. */
export async function endDeferrals(tx: EntityManager, pass: string, now: Date): Promise<void> {
  await rows(
    tx,
    'UPDATE tickwork.set_aside_records SET retry_at = $2, until_drained = false WHERE pass = $1 AND until_drained',
    [pass, now],
  );
}
