import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import { LINE_JSON } from '../journal/journal.sql.js';
import type { PostingLine } from '../journal/posting.js';
import type { RecurringEntry } from './recurring-entry.js';

export interface Template {
  id: string;
  memo: string;
  currency: string;
  lines: PostingLine[];
  timeZone: string;
  autoReverse: boolean;
}

export async function insertRecurringEntry(
  tx: EntityManager,
  entry: Template & Pick<RecurringEntry, 'timing' | 'scheduleId' | 'createdAt'>,
): Promise<void> {
  const { id, memo, currency, lines, timing, timeZone, autoReverse, scheduleId, createdAt } = entry;
  await rows(
    tx,
    `INSERT INTO books.recurring_entries (id, memo, currency, lines, timing, time_zone, auto_reverse, schedule_id, created_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    [id, memo, currency, JSON.stringify(lines), timing, timeZone, autoReverse, scheduleId, createdAt],
  );
}

export function readTemplates(tx: EntityManager, ids: string[]): Promise<Template[]> {
  return rows(
    tx,
    `SELECT id, memo, currency, lines, time_zone AS "timeZone", auto_reverse AS "autoReverse"
     FROM books.recurring_entries WHERE id = ANY ($1)`,
    [ids],
  );
}

export function listRecurringEntries(
  tx: EntityManager,
  { id, afterId }: { id?: string; afterId?: string | null },
  count: number,
): Promise<RecurringEntry[]> {
  return rows(
    tx,
    `SELECT id, memo, currency, timing, auto_reverse AS "autoReverse", schedule_id AS "scheduleId",
       created_at AS "createdAt", stopped_at AS "stoppedAt",
       (SELECT json_agg(${LINE_JSON} ORDER BY n)
        FROM ROWS FROM (jsonb_to_recordset(lines) AS ("accountId" uuid, debit bigint))
          WITH ORDINALITY AS line (account_id, amount, n)) AS lines
     FROM books.recurring_entries WHERE ($1::uuid IS NULL OR id = $1) AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT $3`,
    [id, afterId, count],
  );
}

/** Whether it was still going. */
export async function markStopped(tx: EntityManager, id: string, now: Date): Promise<boolean> {
  const sql = 'UPDATE books.recurring_entries SET stopped_at = $2 WHERE id = $1 AND stopped_at IS NULL RETURNING id';
  return (await rows(tx, sql, [id, now])).length > 0;
}
