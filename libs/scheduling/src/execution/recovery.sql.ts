import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { Held } from './fence.js';

export const LEASES_PER_TRANSACTION = 100;

export async function lockExpired(tx: EntityManager, now: Date, own: string[]): Promise<string[]> {
  const expired = await rows<{ id: string }>(
    tx,
    `SELECT id FROM tickwork.leases WHERE expires_at < $1 AND id <> ALL ($2) LIMIT ${LEASES_PER_TRANSACTION} FOR UPDATE SKIP LOCKED`,
    [now, own],
  );
  return expired.map(({ id }) => id);
}

export function runsUnder(tx: EntityManager, leaseIds: string[]): Promise<(Held & { schedule_id: string })[]> {
  return rows(
    tx,
    `SELECT id, lease_id, schedule_id FROM tickwork.runs
     WHERE id = ANY (ARRAY(SELECT unnest(run_ids) FROM tickwork.leases WHERE id = ANY ($1))) AND lease_id = ANY ($1)`,
    [leaseIds],
  );
}

export async function deleteLeases(tx: EntityManager, ids: string[]): Promise<void> {
  await rows(tx, 'DELETE FROM tickwork.leases WHERE id = ANY ($1)', [ids]);
}
