import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';

export interface Key {
  slot: number;
  key: string;
  is_unique: boolean;
  target_type_id?: string;
}

export async function insertKeys(tx: EntityManager, typeId: string, recordId: string, keys: Key[]): Promise<void> {
  if (keys.length === 0) return;
  await rows(
    tx,
    `INSERT INTO metadata.record_keys (type_id, record_id, slot, key, is_unique, target_type_id, target_id)
     SELECT $1, $2, slot, key, is_unique, target_type_id, CASE WHEN target_type_id IS NOT NULL THEN key::uuid END
     FROM jsonb_to_recordset($3) AS given (slot integer, key text, is_unique boolean, target_type_id uuid)`,
    [typeId, recordId, JSON.stringify(keys)],
  );
}

export async function deleteKeys(
  tx: EntityManager,
  typeId: string,
  recordId: string,
  keptSlots: number[],
): Promise<void> {
  const sql = 'DELETE FROM metadata.record_keys WHERE type_id = $1 AND record_id = $2 AND slot <> ALL ($3)';
  await rows(tx, sql, [typeId, recordId, keptSlots]);
}

/**
 * Waits for others who are writing these keys, and then finds a record that has one. The unique index alone would miss
 * the keys from before their field became unique: they are not flagged, which spares that change a rewrite of them all.
 */
export async function claimKeys(
  tx: EntityManager,
  typeId: string,
  keys: Key[],
): Promise<{ slot: number; recordId: string } | undefined> {
  if (keys.length === 0) return undefined;
  const wanted = 'unnest($2::integer[], $3::text[]) AS wanted (slot, key)';
  const parameters = [typeId, keys.map(({ slot }) => slot), keys.map(({ key }) => key)];
  await rows(
    tx,
    `SELECT pg_advisory_xact_lock(hashtextextended($1::text || slot || ' ' || key, 0)) FROM ${wanted}`,
    parameters,
  );
  return firstRow(
    tx,
    `SELECT holder.* FROM ${wanted}, LATERAL (
       SELECT slot, record_id AS "recordId" FROM metadata.record_keys
       WHERE type_id = $1 AND slot = wanted.slot AND key BETWEEN wanted.key AND wanted.key ORDER BY key LIMIT 1) holder`,
    parameters,
  );
}

/** Finds a record that refers to this locked one, or else drops the references left: its own, and of removed fields. */
export async function releaseUnlessReferred(
  tx: EntityManager,
  typeId: string,
  id: string,
): Promise<{ objectType: string; field: string; recordId: string } | undefined> {
  const fieldOfKey = `SELECT type.name AS "objectType", field.name AS field
    FROM metadata.object_types type, jsonb_to_recordset(type.fields) AS field (name text, slot integer)
    WHERE type.id = keys.type_id AND field.slot = keys.slot`;
  const referrer = await firstRow<{ objectType: string; field: string; recordId: string }>(
    tx,
    `SELECT live.*, record_id AS "recordId" FROM metadata.record_keys keys, LATERAL (${fieldOfKey} LIMIT 1) live
     WHERE target_type_id = $1 AND target_id = $2 AND record_id <> $2 LIMIT 1`,
    [typeId, id],
  );
  if (!referrer)
    await rows(tx, 'DELETE FROM metadata.record_keys WHERE target_type_id = $1 AND target_id = $2', [typeId, id]);
  return referrer;
}
