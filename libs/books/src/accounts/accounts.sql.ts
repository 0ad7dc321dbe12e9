import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Account, AccountChange } from './account.js';

const COLUMNS = 'id, code, name, type, role';

/** Answers with those whose code and role were free. */
export function insertAccounts(tx: EntityManager, accounts: Account[]): Promise<Account[]> {
  return rows(
    tx,
    `INSERT INTO books.accounts (${COLUMNS})
     SELECT * FROM json_to_recordset($1) AS given (id uuid, code text, name text, type text, role text)
     ON CONFLICT DO NOTHING RETURNING ${COLUMNS}`,
    [JSON.stringify(accounts)],
  );
}

export function readDefaultsAnd(tx: EntityManager, codes: string[]): Promise<Account[]> {
  return rows(tx, `SELECT ${COLUMNS} FROM books.accounts WHERE role IS NOT NULL OR code = ANY ($1)`, [codes]);
}

export function readAccount(tx: EntityManager, id: string): Promise<Account | undefined> {
  return firstRow(tx, `SELECT ${COLUMNS} FROM books.accounts WHERE id = $1`, [id]);
}

export function listAccounts(tx: EntityManager, afterId: string | null, count: number): Promise<Account[]> {
  return rows(
    tx,
    `SELECT ${COLUMNS} FROM books.accounts
     WHERE $1::uuid IS NULL OR code > (SELECT code FROM books.accounts WHERE id = $1) ORDER BY code LIMIT $2`,
    [afterId, count],
  );
}

export async function updateAccount(tx: EntityManager, id: string, { code, name }: AccountChange): Promise<void> {
  await rows(tx, 'UPDATE books.accounts SET code = coalesce($2, code), name = coalesce($3, name) WHERE id = $1', [
    id,
    code,
    name,
  ]);
}
