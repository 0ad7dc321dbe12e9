import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { EntryQuery, JournalEntry } from './entry.js';
import type { Posting, SignedLine } from './posting.js';

export interface EntryRow extends Omit<Posting, 'lines'> {
  id: string;
  reverses?: string;
  lines: SignedLine[];
}

/** One line as JSON, from an `amount` and an `account_id`. */
export const LINE_JSON = `json_build_object('account', (SELECT code FROM books.accounts WHERE id = account_id),
  'debit', greatest(amount, 0), 'credit', greatest(-amount, 0))`;

const HEADER = `id, to_json(date) AS date, currency, memo, json_build_object('type', source_type, 'id', source_id) AS source`;

export async function insertEntries(tx: EntityManager, entries: EntryRow[], now: Date): Promise<void> {
  const lines = entries.flatMap((entry) => entry.lines.map((line, n) => ({ entry, line, position: n + 1 })));
  await rows(
    tx,
    `WITH entries AS (
       INSERT INTO books.journal_entries (id, date, currency, memo, source_type, source_id, reverses, posted_at)
       SELECT *, $8 FROM unnest($1::uuid[], $2::date[], $3::text[], $4::text[], $5::text[], $6::text[], $7::uuid[]))
     INSERT INTO books.journal_lines (entry_id, date, currency, position, account_id, amount)
     SELECT * FROM unnest($9::uuid[], $10::date[], $11::text[], $12::smallint[], $13::uuid[], $14::bigint[])`,
    [
      ...(['id', 'date', 'currency', 'memo'] as const).map((field) => entries.map((entry) => entry[field])),
      ...(['type', 'id'] as const).map((field) => entries.map(({ source }) => source[field])),
      entries.map(({ reverses }) => reverses),
      now,
      ...(['id', 'date', 'currency'] as const).map((field) => lines.map(({ entry }) => entry[field])),
      lines.map(({ position }) => position),
      ...(['accountId', 'amount'] as const).map((field) => lines.map(({ line }) => line[field])),
    ],
  );
}

export function readEntryRows(tx: EntityManager, ids: string[]): Promise<EntryRow[]> {
  return rows(
    tx,
    `SELECT ${HEADER}, (SELECT json_agg(json_build_object('accountId', account_id, 'amount', amount) ORDER BY position)
       FROM books.journal_lines WHERE entry_id = entry.id) AS lines
     FROM books.journal_entries entry WHERE id = ANY ($1)`,
    [ids],
  );
}

export function listEntries(
  tx: EntityManager,
  { id, sourceId, from, to }: EntryQuery & { id?: string },
  afterId: string | null,
  count: number,
): Promise<JournalEntry[]> {
  return rows(
    tx,
    `SELECT ${HEADER}, reverses, posted_at AS "postedAt",
       (SELECT id FROM books.journal_entries WHERE reverses = entry.id) AS "reversedBy",
       (SELECT json_agg(${LINE_JSON} ORDER BY position) FROM books.journal_lines WHERE entry_id = entry.id) AS lines
     FROM books.journal_entries entry
     WHERE ($1::uuid IS NULL OR id = $1) AND ($2::text IS NULL OR source_id = $2)
       AND ($3::date IS NULL OR date >= $3) AND ($4::date IS NULL OR date <= $4) AND ($5::uuid IS NULL OR id > $5)
     ORDER BY id LIMIT $6`,
    [id, sourceId, from, to, afterId, count],
  );
}
