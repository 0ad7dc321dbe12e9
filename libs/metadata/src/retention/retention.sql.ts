import type { EntityManager } from 'typeorm';
import { lowestId, onlyRow, rows } from '#foundation';
import { lockHead } from '../ledger/ledger.sql.js';

/** Removes the workspace's events from before `cutoff` that no outbox entry names. Answers how many. */
export async function removeEventsBefore(tx: EntityManager, cutoff: Date): Promise<number> {
  const bound = lowestId(cutoff);
  const oldest = await rows(tx, 'SELECT id FROM metadata.events WHERE id < $1 ORDER BY id LIMIT 1', [bound]);
  if (oldest.length === 0) return 0;
  await lockHead(tx);
  // An event without a position lies past every cursor. An earlier removal that reached no further says nothing more.
  // The OR keeps the outbox from being joined, which stale statistics could turn into a quadratic loop.
  const { count } = await onlyRow<{ count: number }>(
    tx,
    `WITH gone AS (
       DELETE FROM metadata.events
       WHERE id < $1 AND (
         NOT EXISTS (SELECT FROM metadata.outbox WHERE event_id < $1)
         OR NOT EXISTS (SELECT FROM metadata.outbox WHERE event_id = events.id))
       RETURNING position),
     removal AS (
       SELECT count(*)::float8 AS count,
         max(coalesce(position, (SELECT last_position + 1 FROM metadata.ledger_heads))) AS highest
       FROM gone),
     head AS (
       UPDATE metadata.ledger_heads SET removals = removals + 1 FROM removal WHERE count > 0 RETURNING removals, highest),
     recorded AS (INSERT INTO metadata.removals (number, highest_position) SELECT removals, highest FROM head),
     outdone AS (DELETE FROM metadata.removals WHERE highest_position <= (SELECT highest FROM removal))
     SELECT count FROM removal`,
    [bound],
  );
  return count;
}
