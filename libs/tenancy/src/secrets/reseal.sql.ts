import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';

/** A column that a migration made with `sealedColumn`. The names are written into SQL, so they are never input. */
export interface SealedColumn {
  table: string;
  column: string;
  /** The uuid that names a row within its workspace. Default `id`. */
  idColumn?: string;
  purpose: string;
}

export interface SealedRow {
  id: string;
  sealed: Buffer;
}

/** Unlike `<>`, the two comparisons can use an index on the key's id. */
const notSealedWithKey = (column: string): string => `(${column}_key_id < $1 OR ${column}_key_id > $1)`;

export function staleSecrets({ table, column, idColumn = 'id' }: SealedColumn): string {
  return `SELECT workspace_id, ${idColumn} AS id FROM ${table} WHERE ${notSealedWithKey(column)}`;
}

export function lockStale(
  tx: EntityManager,
  { table, column, idColumn = 'id' }: SealedColumn,
  keyId: Buffer | undefined,
  ids: string[],
): Promise<SealedRow[]> {
  return rows(
    tx,
    `SELECT ${idColumn} AS id, ${column} AS sealed FROM ${table}
     WHERE ${idColumn} = ANY ($2::uuid[]) AND ${notSealedWithKey(column)} FOR NO KEY UPDATE SKIP LOCKED`,
    [keyId, ids],
  );
}

export async function storeSealed(
  tx: EntityManager,
  { table, column, idColumn = 'id' }: SealedColumn,
  resealed: SealedRow[],
): Promise<void> {
  await rows(
    tx,
    `UPDATE ${table} AS stored SET ${column} = given.sealed
     FROM unnest($1::uuid[], $2::bytea[]) AS given (id, sealed) WHERE stored.${idColumn} = given.id`,
    [resealed.map(({ id }) => id), resealed.map(({ sealed }) => sealed)],
  );
}
