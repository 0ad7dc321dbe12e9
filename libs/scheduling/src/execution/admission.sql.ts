import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';

export type Grant = [at: number, count: number];

export async function lockAdmission(tx: EntityManager, key: string): Promise<void> {
  await rows(tx, `SELECT pg_advisory_xact_lock(hashtextextended('tickwork.admission:' || $1, 0))`, [key]);
}

export function lockRateLimit(tx: EntityManager, name: string): Promise<{ grants: Grant[]; held_until: Date | null }> {
  return onlyRow(
    tx,
    `INSERT INTO tickwork.rate_limits (name) VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING grants, held_until`,
    [name],
  );
}

export async function storeGrants(tx: EntityManager, name: string, grants: Grant[]): Promise<void> {
  await rows(tx, 'UPDATE tickwork.rate_limits SET grants = $2 WHERE name = $1', [name, JSON.stringify(grants)]);
}

export async function holdRateLimit(tx: EntityManager, name: string, until: Date): Promise<void> {
  await rows(tx, 'UPDATE tickwork.rate_limits SET held_until = greatest(held_until, $2) WHERE name = $1', [
    name,
    until,
  ]);
}

/** A permit is a run under a lease, so only that lease's holder can free it. A cancelled run keeps it until then. */
export async function countRunning(tx: EntityManager, key: string): Promise<number> {
  const { count } = await onlyRow<{ count: number }>(
    tx,
    `SELECT count(*)::integer FROM tickwork.runs
     WHERE id = ANY (ARRAY(SELECT unnest(run_ids) FROM tickwork.leases WHERE limit_key = $1))
       AND (lease_id IS NOT NULL OR (stage = 'cancelled' AND worker IS NOT NULL))`,
    [key],
  );
  return count;
}
