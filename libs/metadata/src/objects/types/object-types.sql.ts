import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Rollout, StoredType } from './object-type.js';

const COLUMNS = `id, name, version, last_slot AS "lastSlot", fields, triggers, rollout,
  created_at AS "createdAt", updated_at AS "updatedAt"`;
const LOCK_KEY = `hashtextextended('object type ' || $1 || ' of ' || tickwork.current_workspace(), 0)`;

export function readType(tx: EntityManager, name: string): Promise<StoredType | undefined> {
  return firstRow(tx, `SELECT ${COLUMNS} FROM metadata.object_types WHERE name = $1`, [name]);
}

/** Keeps the type as it is until the commit. Advisory locks queue, so a stream of writers cannot starve a change. */
export async function holdType(tx: EntityManager, name: string): Promise<StoredType | undefined> {
  await rows(tx, `SELECT pg_advisory_xact_lock_shared(${LOCK_KEY})`, [name]);
  return readType(tx, name);
}

/** Waits for all who hold the type, and for any other change of a type. Answers with the workspace's types. */
export async function lockForChange(tx: EntityManager, name: string): Promise<StoredType[]> {
  for (const locked of ['*', name]) await rows(tx, `SELECT pg_advisory_xact_lock(${LOCK_KEY})`, [locked]);
  return rows(tx, `SELECT ${COLUMNS} FROM metadata.object_types`);
}

export function listTypes(tx: EntityManager, afterId: string | null, count: number): Promise<StoredType[]> {
  const sql = `SELECT ${COLUMNS} FROM metadata.object_types WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`;
  return rows(tx, sql, [afterId, count]);
}

export async function storeType(tx: EntityManager, type: StoredType): Promise<void> {
  const json = [type.fields, type.triggers, type.rollout].map((part) => part && JSON.stringify(part));
  await rows(
    tx,
    `INSERT INTO metadata.object_types (id, name, version, last_slot, created_at, updated_at, fields, triggers, rollout)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
     ON CONFLICT (workspace_id, id) DO UPDATE
     SET version = $3, last_slot = $4, updated_at = $6, fields = $7, triggers = $8, rollout = $9`,
    [type.id, type.name, type.version, type.lastSlot, type.createdAt, type.updatedAt, ...json],
  );
}

export async function storeRollout(tx: EntityManager, typeId: string, rollout: Rollout): Promise<void> {
  await rows(tx, 'UPDATE metadata.object_types SET rollout = $2 WHERE id = $1', [typeId, JSON.stringify(rollout)]);
}

export async function deleteType(tx: EntityManager, id: string): Promise<void> {
  await rows(tx, 'DELETE FROM metadata.object_types WHERE id = $1', [id]);
}
