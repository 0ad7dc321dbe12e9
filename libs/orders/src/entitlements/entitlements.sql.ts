import type { EntityManager } from 'typeorm';
import { firstRow, newId, rows } from '#foundation';
import { DUE } from '../sweep/due.sql.js';
import type { AccessQuery, Entitlement, EntitlementQuery } from './entitlement.js';

const COLUMNS = 'id, customer_ref AS "customerRef", key, state, expires_at AS "expiresAt", created_at AS "createdAt"';

/** Locks the customer's entitlements in order of key. One that is missing is made, as expired. */
export function lockEntitlements(
  tx: EntityManager,
  customerRef: string,
  keys: string[],
  now: Date,
): Promise<Entitlement[]> {
  return rows(
    tx,
    `INSERT INTO orders.entitlements (id, customer_ref, key, state, expires_at, created_at)
     SELECT id, $3, key, 'expired', $4, $4 FROM unnest($1::uuid[], $2::text[]) AS wanted (id, key) ORDER BY key COLLATE "C"
     ON CONFLICT (workspace_id, customer_ref, key) DO UPDATE SET state = entitlements.state
     RETURNING ${COLUMNS}`,
    [keys.map(() => newId(now)), keys, customerRef, now],
  );
}

export async function saveEntitlements(tx: EntityManager, entitlements: Entitlement[]): Promise<void> {
  await rows(
    tx,
    `UPDATE orders.entitlements
     SET state = ($2::text[])[array_position($1::uuid[], id)], expires_at = ($3::timestamptz[])[array_position($1, id)]
     WHERE id = ANY ($1)`,
    [
      entitlements.map(({ id }) => id),
      entitlements.map(({ state }) => state),
      entitlements.map(({ expiresAt }) => expiresAt),
    ],
  );
}

const SWEPT = {
  announce: { due: DUE.expiringEntitlements, set: 'announced_for = expires_at' },
  expire: { due: DUE.lapsedEntitlements, set: `state = 'expired'` },
};

/** Passes over one that a purchase has locked. */
export function sweepEntitlements(
  tx: EntityManager,
  change: keyof typeof SWEPT,
  ids: string[],
  now: Date,
): Promise<Entitlement[]> {
  const { due, set } = SWEPT[change];
  return rows(
    tx,
    `UPDATE orders.entitlements SET ${set}
     WHERE id = ANY (ARRAY(
       SELECT id FROM orders.entitlements WHERE id = ANY ($1) AND ${due.when('$2')} FOR NO KEY UPDATE SKIP LOCKED))
     RETURNING ${COLUMNS}`,
    [ids, now],
  );
}

export function findEntitlement(
  tx: EntityManager,
  { customerRef, key }: AccessQuery,
): Promise<Entitlement | undefined> {
  return firstRow(tx, `SELECT ${COLUMNS} FROM orders.entitlements WHERE customer_ref = $1 AND key = $2`, [
    customerRef,
    key,
  ]);
}

export function readEntitlement(tx: EntityManager, id: string): Promise<Entitlement | undefined> {
  return firstRow(tx, `SELECT ${COLUMNS} FROM orders.entitlements WHERE id = $1`, [id]);
}

export function listEntitlements(
  tx: EntityManager,
  query: EntitlementQuery,
  afterId: string | null,
  count: number,
): Promise<Entitlement[]> {
  return rows(
    tx,
    `SELECT ${COLUMNS} FROM orders.entitlements
     WHERE ($1::text IS NULL OR customer_ref = $1) AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT $3`,
    [query.customerRef ?? null, afterId, count],
  );
}
