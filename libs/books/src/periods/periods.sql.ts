import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';

const ZONES = `(
  SELECT id, timing ->> 'timeZone' AS zone FROM books.subscriptions
  UNION ALL SELECT id, time_zone FROM books.recurring_entries
  UNION ALL SELECT id, time_zone FROM books.spreads) owners`;

/** Waits for the postings that are under way, and holds later ones until the transaction ends. */
export async function holdPostings(tx: EntityManager): Promise<void> {
  await rows(tx, `SELECT pg_advisory_xact_lock(books.posting_lock(current_setting('tickwork.workspace_id')::uuid))`);
}

export async function readClosedThrough(tx: EntityManager): Promise<string | null> {
  const row = await firstRow<{ month: string }>(
    tx,
    `SELECT to_char(open_from - 1, 'YYYY-MM') AS month FROM books.closings`,
  );
  return row?.month ?? null;
}

export async function storeOpenFrom(tx: EntityManager, date: string): Promise<void> {
  await rows(
    tx,
    'INSERT INTO books.closings (open_from) VALUES ($1) ON CONFLICT (workspace_id) DO UPDATE SET open_from = $1',
    [date],
  );
}

export async function zonesInUse(tx: EntityManager): Promise<string[]> {
  return (await rows<{ zone: string }>(tx, `SELECT DISTINCT zone FROM ${ZONES}`)).map(({ zone }) => zone);
}

export async function zonesOfOwners(tx: EntityManager, ids: string[]): Promise<Map<string, string>> {
  const found = await rows<{ id: string; zone: string }>(tx, `SELECT * FROM ${ZONES} WHERE id = ANY ($1)`, [ids]);
  return new Map(found.map(({ id, zone }) => [id, zone]));
}
