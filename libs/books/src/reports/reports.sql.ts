import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { AccountBalance, LedgerQuery, TrialBalanceQuery } from './report.js';

const LINES_PER_FETCH = 5000;

export type BalanceRow = Omit<AccountBalance, 'debit' | 'credit'> & { currency: string; balance: string };

export interface Place {
  date: string;
  entryId: string;
  position: number;
}

export interface LineRow extends Place {
  amount: string;
  memo: string;
  sourceType: string;
  sourceId: string;
}

export type LedgerRange = Omit<LedgerQuery, 'account'> & { accountId: string };

export function readBalances(tx: EntityManager, { asOf, currency }: TrialBalanceQuery): Promise<BalanceRow[]> {
  return rows(
    tx,
    `SELECT currency, code AS account, name, type, balance::text
     FROM (
       SELECT account_id, currency, sum(amount) AS balance FROM books.journal_lines
       WHERE ($1::date IS NULL OR date <= $1) AND ($2::text IS NULL OR currency = $2) GROUP BY account_id, currency) sums
     JOIN books.accounts ON id = account_id ORDER BY currency, code`,
    [asOf, currency],
  );
}

// The first row has only an amount: the sum before `from`. One statement, so that it and the lines agree.
const LEDGER = `
  SELECT to_char(date, 'YYYY-MM-DD') AS date, entry_id AS "entryId", position, amount, memo,
    source_type AS "sourceType", source_id AS "sourceId"
  FROM (
    (SELECT line.date, entry_id, position, amount::text, memo, source_type, source_id
     FROM books.journal_lines line JOIN books.journal_entries entry ON entry.id = entry_id
     WHERE account_id = $1 AND line.currency = $2
       AND ($3::date IS NULL OR line.date >= $3) AND ($4::date IS NULL OR line.date <= $4)
       AND ($5::date IS NULL OR (line.date, entry_id, position) > ($5, $6::uuid, $7::smallint))
     ORDER BY line.date, entry_id, position LIMIT $8)
    UNION ALL
    SELECT '-infinity', NULL, NULL, coalesce(sum(amount), 0)::text, NULL, NULL, NULL FROM books.journal_lines
    WHERE account_id = $1 AND currency = $2 AND date < $3 AND $5::date IS NULL) ledger
  ORDER BY ledger.date, entry_id, position`;

function parameters({ accountId, currency, from, to }: LedgerRange, after?: Place, count?: number): unknown[] {
  return [accountId, currency, from, to, after?.date, after?.entryId, after?.position, count];
}

/** The opening row, which is zero when there is an `after`, and then up to `count` lines. */
export function readLedger(
  tx: EntityManager,
  range: LedgerRange,
  after: Place | undefined,
  count: number,
): Promise<[LineRow, ...LineRow[]]> {
  return rows(tx, LEDGER, parameters(range, after, count)) as Promise<[LineRow, ...LineRow[]]>;
}

/** The opening row and then every line, in batches. */
export async function* scanLedger(tx: EntityManager, range: LedgerRange): AsyncGenerator<LineRow[]> {
  await rows(tx, 'SET LOCAL cursor_tuple_fraction = 1');
  await rows(tx, `DECLARE ledger NO SCROLL CURSOR FOR ${LEDGER}`, parameters(range));
  for (let batch; (batch = await rows<LineRow>(tx, `FETCH ${LINES_PER_FETCH} FROM ledger`)).length > 0;) yield batch;
  await rows(tx, 'CLOSE ledger');
}
