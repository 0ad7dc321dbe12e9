import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { Spread } from './spread.js';

export type SpreadRow = Omit<Spread, 'postedAmount'>;

export type SpreadTerms = Required<Omit<SpreadRow, 'debitAccount' | 'creditAccount' | 'state'>> & {
  debitAccountId: string;
  creditAccountId: string;
};

const COLUMNS = `id, memo, amount::float8, currency, to_char(first_month, 'YYYY-MM') AS "firstMonth", months,
  time_zone AS "timeZone", posted_months AS "postedMonths", schedule_id AS "scheduleId", created_at AS "createdAt"`;

export async function insertSpread(tx: EntityManager, spread: Omit<SpreadTerms, 'postedMonths'>): Promise<void> {
  await rows(
    tx,
    `INSERT INTO books.spreads
       (id, memo, amount, currency, debit_account_id, credit_account_id, first_month, months, time_zone, schedule_id, created_at)
     VALUES ($1, $2, $3, $4, $5, $6, to_date($7, 'YYYY-MM'), $8, $9, $10, $11)`,
    [
      ...[spread.id, spread.memo, spread.amount, spread.currency, spread.debitAccountId, spread.creditAccountId],
      ...[spread.firstMonth, spread.months, spread.timeZone, spread.scheduleId, spread.createdAt],
    ],
  );
}

export function lockSpreads(tx: EntityManager, ids: string[]): Promise<SpreadTerms[]> {
  return rows(
    tx,
    `SELECT ${COLUMNS}, debit_account_id AS "debitAccountId", credit_account_id AS "creditAccountId"
     FROM books.spreads WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE`,
    [ids],
  );
}

export async function storePostedMonths(tx: EntityManager, spreads: SpreadTerms[]): Promise<void> {
  await rows(
    tx,
    `UPDATE books.spreads SET posted_months = ($2::integer[])[array_position($1::uuid[], id)] WHERE id = ANY ($1::uuid[])`,
    [spreads.map(({ id }) => id), spreads.map(({ postedMonths }) => postedMonths)],
  );
}

export function listSpreads(
  tx: EntityManager,
  { id, afterId }: { id?: string; afterId?: string | null },
  count: number,
): Promise<SpreadRow[]> {
  return rows(
    tx,
    `SELECT ${COLUMNS},
       (SELECT code FROM books.accounts WHERE id = debit_account_id) AS "debitAccount",
       (SELECT code FROM books.accounts WHERE id = credit_account_id) AS "creditAccount",
       CASE WHEN posted_months = months THEN 'finished' WHEN stopped_at IS NULL THEN 'active' ELSE 'stopped' END AS state
     FROM books.spreads WHERE ($1::uuid IS NULL OR id = $1) AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT $3`,
    [id, afterId, count],
  );
}

/** Whether it was still going. */
export async function markStopped(tx: EntityManager, id: string, now: Date): Promise<boolean> {
  const stopped = await rows(
    tx,
    'UPDATE books.spreads SET stopped_at = $2 WHERE id = $1 AND stopped_at IS NULL AND posted_months < months RETURNING id',
    [id, now],
  );
  return stopped.length > 0;
}
