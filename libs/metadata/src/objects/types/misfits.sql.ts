import type { EntityManager } from 'typeorm';
import { firstRow, onlyRow } from '#foundation';

// Each of these finds a record that a changed field would not fit.

type Found = Promise<{ id: string } | undefined>;

const OF_FIELD = 'metadata.record_keys WHERE type_id = $1 AND slot = $2';

export function withAValue(tx: EntityManager, typeId: string, slot: number): Found {
  return firstRow(tx, `SELECT record_id AS id FROM ${OF_FIELD} ORDER BY key LIMIT 1`, [typeId, slot]);
}

export async function withoutAValue(tx: EntityManager, typeId: string, slot: number): Found {
  // Counting is quicker than looking each record up, and cannot be planned as a quadratic loop.
  const { complete } = await onlyRow<{ complete: boolean }>(
    tx,
    `SELECT (SELECT count(*) FROM ${OF_FIELD}) = (SELECT count(*) FROM metadata.records WHERE type_id = $1) AS complete`,
    [typeId, slot],
  );
  if (complete) return undefined;
  const sql = 'SELECT id FROM metadata.records WHERE type_id = $1 AND NOT data ? $2 LIMIT 1';
  return firstRow(tx, sql, [typeId, String(slot)]);
}

export function withARepeatedValue(tx: EntityManager, typeId: string, slot: number): Found {
  return firstRow(
    tx,
    `SELECT id FROM (SELECT record_id AS id, key = lag(key) OVER (ORDER BY key) AS repeats FROM ${OF_FIELD}) keys
     WHERE repeats LIMIT 1`,
    [typeId, slot],
  );
}

export function withAnotherValue(tx: EntityManager, typeId: string, slot: number, keys: string[]): Found {
  return firstRow(tx, `SELECT record_id AS id FROM ${OF_FIELD} AND key <> ALL ($3) LIMIT 1`, [typeId, slot, keys]);
}
