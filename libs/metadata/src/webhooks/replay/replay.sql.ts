import type { EntityManager } from 'typeorm';
import { firstRow, onlyRow, rows } from '#foundation';
import { subscribedBy } from '../../endpoints/endpoints.sql.js';

const EVENTS_PER_PAGE = 5000;

export interface IdRange {
  firstId: string;
  lastId: string;
}

/** Gives the subscribed events at the range's start fresh entries. Answers how many, and where the rest begins. */
export function queuePage(
  tx: EntityManager,
  endpointId: string,
  { firstId, lastId }: IdRange,
  now: Date,
): Promise<{ queued: number; nextId: string | null }> {
  return onlyRow(
    tx,
    `WITH page AS MATERIALIZED (SELECT id, type FROM metadata.events WHERE id BETWEEN $2 AND $3 ORDER BY id LIMIT $5 + 1),
     queued AS (
       INSERT INTO metadata.outbox (event_id, endpoint_id, created_at)
       SELECT id, $1, $4 FROM (SELECT * FROM page ORDER BY id LIMIT $5) event WHERE ${subscribedBy('(SELECT event_types FROM metadata.endpoints WHERE id = $1)')}
       ON CONFLICT (workspace_id, event_id, endpoint_id) DO UPDATE SET attempts = 0, retry_at = NULL
       RETURNING 1)
     SELECT count(*)::integer AS queued, (SELECT id FROM page ORDER BY id OFFSET $5) AS "nextId" FROM queued`,
    [endpointId, firstId, lastId, now, EVENTS_PER_PAGE],
  );
}

export async function storeReplay(tx: EntityManager, id: string, endpointId: string, rest: IdRange): Promise<void> {
  await rows(
    tx,
    `INSERT INTO metadata.replays (id, endpoint_id, first_id, last_id) VALUES ($1, $2, $3, $4)
     ON CONFLICT (workspace_id, id) DO UPDATE SET first_id = excluded.first_id`,
    [id, endpointId, rest.firstId, rest.lastId],
  );
}

export function readReplay(tx: EntityManager, endpointId: string): Promise<(IdRange & { id: string }) | undefined> {
  const sql = `SELECT id, first_id AS "firstId", last_id AS "lastId" FROM metadata.replays WHERE endpoint_id = $1`;
  return firstRow(tx, sql, [endpointId]);
}

export async function deleteReplay(tx: EntityManager, endpointId: string): Promise<void> {
  await rows(tx, 'DELETE FROM metadata.replays WHERE endpoint_id = $1', [endpointId]);
}
