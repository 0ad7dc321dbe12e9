import type { EntityManager } from 'typeorm';
import { firstRow, onlyRow, rows } from '#foundation';

export async function readOwnDays(tx: EntityManager): Promise<number | null> {
  const head = await firstRow<{ days: number | null }>(tx, 'SELECT retention_days AS days FROM metadata.ledger_heads');
  return head?.days ?? null;
}

/** Needs the head's lock. */
export async function saveOwnDays(tx: EntityManager, days: number | null): Promise<void> {
  await rows(tx, 'UPDATE metadata.ledger_heads SET retention_days = $1', [days]);
}

/** Counts the oldest `most` events below `bound`. Through an array, the outbox is hashed whatever its statistics say. */
export function countEventsBefore(
  tx: EntityManager,
  bound: string,
  most: number,
): Promise<{ older: number; held: number }> {
  return onlyRow(
    tx,
    `SELECT count(*)::integer AS older, count(*) FILTER (
       WHERE id IN (SELECT unnest(ARRAY(SELECT DISTINCT event_id FROM metadata.outbox WHERE event_id < $1))))::integer AS held
     FROM (SELECT id FROM metadata.events WHERE id < $1 ORDER BY id LIMIT $2) AS oldest`,
    [bound, most],
  );
}
