import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { StoredRecord } from '../records/record.js';
import { NIL_ID, RECORD_COLUMNS } from '../records/records.sql.js';
import type { StoredType } from '../types/object-type.js';

interface Firing {
  recordId: string;
  slot: number;
  value: string;
}

/** Answers with those that had not fired before. */
export async function insertFirings<Due extends Firing>(tx: EntityManager, typeId: string, due: Due[]): Promise<Due[]> {
  const inserted = await rows<Firing>(
    tx,
    `INSERT INTO metadata.record_firings (type_id, record_id, slot, value)
     SELECT $1, * FROM unnest($2::uuid[], $3::integer[], $4::text[])
     ON CONFLICT DO NOTHING RETURNING record_id AS "recordId", slot, value`,
    [typeId, due.map(({ recordId }) => recordId), due.map(({ slot }) => slot), due.map(({ value }) => value)],
  );
  const identity = ({ recordId, slot }: Firing): string => `${recordId} ${slot}`;
  const fresh = new Set(inserted.map(identity));
  return due.filter((firing) => fresh.delete(identity(firing)));
}

export function lockPage(
  tx: EntityManager,
  typeId: string,
  afterId: string | null,
  count: number,
): Promise<StoredRecord[]> {
  return rows(
    tx,
    `SELECT ${RECORD_COLUMNS} FROM metadata.records WHERE type_id = $1 AND id > $2
     ORDER BY id LIMIT (SELECT $3::integer) FOR NO KEY UPDATE`,
    [typeId, afterId ?? NIL_ID, count],
  );
}

/** Stores a locked page, and erases what removed fields and triggers left in it. */
export async function storePage(tx: EntityManager, type: StoredType, page: StoredRecord[]): Promise<void> {
  const inPage = (id: string): string => `type_id = $1 AND ${id} BETWEEN $2 AND $3`;
  const slots = [...type.fields, ...type.triggers].map(({ slot }) => slot);
  const byId = Object.fromEntries(page.map(({ id, data, scheduled }) => [id, { data, scheduled }]));
  await rows(
    tx,
    `WITH keys AS (DELETE FROM metadata.record_keys WHERE ${inPage('record_id')} AND slot <> ALL ($4)),
       firings AS (DELETE FROM metadata.record_firings WHERE ${inPage('record_id')} AND slot <> ALL ($4))
     UPDATE metadata.records
     SET type_version = $5, data = $6::jsonb -> id::text -> 'data', scheduled = $6::jsonb -> id::text -> 'scheduled'
     WHERE ${inPage('id')} AND type_version < $5 AND $6::jsonb ? id::text`,
    [type.id, page[0]?.id, page.at(-1)?.id, slots, type.version, JSON.stringify(byId)],
  );
}
