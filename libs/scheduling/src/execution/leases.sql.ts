import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { RunRow } from '../runs/run-record.js';
import type { Held } from './fence.js';

export type StartedRow = Pick<
  RunRow,
  | 'id'
  | 'schedule_id'
  | 'workspace_id'
  | 'owner_type'
  | 'owner_id'
  | 'origin'
  | 'due_at'
  | 'jitter_offset'
  | 'policies'
  | 'failures'
  | 'losses'
> & {
  /** As JSON text, which no handler can change. */
  payload: string | null;
  /** It has been executed before. */
  tried: boolean;
};

export interface NewLease {
  id: string;
  limitKey: string | null;
  expiresAt: Date;
  worker: string;
  appVersion: string | null;
}

/** Only a published run starts, so a repeated or stale message does nothing. A null `limit` takes all. */
export function startRuns(
  tx: EntityManager,
  ids: string[],
  limit: number | null,
  lease: NewLease,
  now: Date,
): Promise<StartedRow[]> {
  return rows(
    tx,
    `WITH started AS (
       UPDATE tickwork.runs
       SET stage = 'running', wake_at = NULL, lease_id = $3, started_at = $4, worker = $5, app_version = $6
       WHERE id = ANY (ARRAY(
         SELECT id FROM tickwork.runs WHERE id = ANY ($1) AND stage = 'published'
         ORDER BY id LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED))
       RETURNING id, schedule_id, workspace_id, owner_type, owner_id, origin, due_at, jitter_offset, payload::text, policies, failures, losses,
         ended_attempts IS NOT NULL AS tried
     ), lease AS (
       INSERT INTO tickwork.leases (id, run_ids, limit_key, expires_at)
       SELECT $3, array_agg(id), $7, $8 FROM started HAVING count(*) > 0)
     SELECT * FROM started`,
    [ids, limit, lease.id, now, lease.worker, lease.appVersion, lease.limitKey, lease.expiresAt],
  );
}

/** Takes published runs out of the window: to wait at their handler's gate, or for another turn. */
export async function unpublish(tx: EntityManager, ids: string[], stage: 'gated' | 'timed', now: Date): Promise<void> {
  await rows(
    tx,
    `UPDATE tickwork.runs SET stage = $2, wake_at = $3
     WHERE id = ANY (ARRAY(SELECT id FROM tickwork.runs WHERE id = ANY ($1) AND stage = 'published' FOR NO KEY UPDATE SKIP LOCKED))`,
    [ids, stage, stage === 'timed' ? now : null],
  );
}

export async function renewLeases(tx: EntityManager, going: string[], ended: string[], expiresAt: Date): Promise<void> {
  const unlocked = (ids: string): string =>
    `ARRAY(SELECT id FROM tickwork.leases WHERE id = ANY (${ids}) FOR UPDATE SKIP LOCKED)`;
  await rows(
    tx,
    `WITH ended AS (DELETE FROM tickwork.leases WHERE id = ANY (${unlocked('$2')}))
     UPDATE tickwork.leases SET expires_at = $3 WHERE id = ANY (${unlocked('$1')})`,
    [going, ended, expiresAt],
  );
}

/** Those that are still held under their lease. */
export async function stillHeld<Run extends Held>(tx: EntityManager, runs: Run[]): Promise<Run[]> {
  const current = await rows<Held>(tx, 'SELECT id, lease_id FROM tickwork.runs WHERE id = ANY ($1)', [
    runs.map(({ id }) => id),
  ]);
  const leaseOf = new Map(current.map(({ id, lease_id }) => [id, lease_id]));
  return runs.filter(({ id, lease_id }) => leaseOf.get(id) === lease_id);
}

export async function markAlone(tx: EntityManager, { id, lease_id }: Held): Promise<void> {
  await rows(tx, 'UPDATE tickwork.runs SET alone = true WHERE id = $1 AND lease_id = $2', [id, lease_id]);
}
