import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';
import type { KeyedRequest } from './keyed-request.js';

/** Whether the key was free or had expired. Waits for a transaction that is taking it, and locks it either way. */
export async function takeKey(tx: EntityManager, request: KeyedRequest, now: Date, expiresAt: Date): Promise<boolean> {
  const taken = await rows(
    tx,
    `INSERT INTO tenancy.idempotency_keys AS kept (key_hash, workspace_id, request_hash, expires_at)
     VALUES ($1, $2, $3, $4)
     ON CONFLICT (key_hash) DO UPDATE SET request_hash = excluded.request_hash, expires_at = excluded.expires_at
     WHERE kept.expires_at <= $5
     RETURNING 1`,
    [request.keyHash, request.workspaceId, request.requestHash, expiresAt, now],
  );
  return taken.length > 0;
}

export function selectAnswer(tx: EntityManager, keyHash: Buffer): Promise<{ requestHash: Buffer; answer: Buffer }> {
  return onlyRow(tx, `SELECT request_hash AS "requestHash", answer FROM tenancy.idempotency_keys WHERE key_hash = $1`, [
    keyHash,
  ]);
}

export async function storeAnswer(tx: EntityManager, keyHash: Buffer, answer: Buffer): Promise<void> {
  await rows(tx, `UPDATE tenancy.idempotency_keys SET answer = $2 WHERE key_hash = $1`, [keyHash, answer]);
}

export async function deleteExpired(tx: EntityManager, now: Date, limit: number): Promise<number> {
  const { count } = await onlyRow<{ count: number }>(
    tx,
    `WITH removed AS (
       DELETE FROM tenancy.idempotency_keys WHERE key_hash = ANY (ARRAY(
         SELECT key_hash FROM tenancy.idempotency_keys WHERE expires_at <= $1 LIMIT $2 FOR UPDATE SKIP LOCKED))
       RETURNING 1)
     SELECT count(*)::int AS count FROM removed`,
    [now, limit],
  );
  return count;
}
