import type { EntityManager } from 'typeorm';
import { firstRow, onlyRow, rows } from '#foundation';
import type { StoredRecord } from './record.js';

export const RECORD_COLUMNS = `id, version, type_version AS "typeVersion", data, scheduled,
  created_at AS "createdAt", updated_at AS "updatedAt"`;
export const NIL_ID = '00000000-0000-0000-0000-000000000000';

type Lock = '' | 'FOR KEY SHARE' | 'FOR NO KEY UPDATE' | 'FOR UPDATE';

export function readRecord(
  tx: EntityManager,
  typeId: string,
  id: string,
  lock: Lock = '',
): Promise<StoredRecord | undefined> {
  return firstRow(tx, `SELECT ${RECORD_COLUMNS} FROM metadata.records WHERE type_id = $1 AND id = $2 ${lock}`, [
    typeId,
    id,
  ]);
}

/** Keeps them from changing. Locks in order of id, as a rollout does. */
export function holdRecords(tx: EntityManager, typeId: string, ids: string[]): Promise<StoredRecord[]> {
  return rows(
    tx,
    `SELECT found.* FROM unnest($2::uuid[]) AS wanted,
     LATERAL (SELECT ${RECORD_COLUMNS} FROM metadata.records WHERE type_id = $1 AND id = wanted FOR SHARE) found`,
    [typeId, [...new Set(ids)].sort()],
  );
}

export async function countRecords(tx: EntityManager, typeId: string): Promise<number> {
  const sql = 'SELECT count(*)::float8 FROM metadata.records WHERE type_id = $1';
  return (await onlyRow<{ count: number }>(tx, sql, [typeId])).count;
}

export async function storeRecord(tx: EntityManager, typeId: string, record: StoredRecord): Promise<void> {
  const { id, version, typeVersion, createdAt, updatedAt, data, scheduled } = record;
  await rows(
    tx,
    `INSERT INTO metadata.records (type_id, id, version, type_version, created_at, updated_at, data, scheduled)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
     ON CONFLICT (workspace_id, type_id, id) DO UPDATE
     SET version = $3, type_version = $4, updated_at = $6, data = $7, scheduled = $8`,
    [typeId, id, version, typeVersion, createdAt, updatedAt, JSON.stringify(data), JSON.stringify(scheduled)],
  );
}

export async function deleteRecord(tx: EntityManager, typeId: string, id: string): Promise<void> {
  await rows(tx, 'DELETE FROM metadata.records WHERE type_id = $1 AND id = $2', [typeId, id]);
}
