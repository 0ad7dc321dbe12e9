import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Endpoint } from './endpoint.js';

const COLUMNS = 'id, url, event_types AS "eventTypes", created_at AS "createdAt"';

/** Answers with nothing if the workspace has `most` endpoints already. */
export async function insertEndpoint(
  tx: EntityManager,
  endpoint: Endpoint,
  most: number,
): Promise<Endpoint | undefined> {
  await rows(tx, `SELECT pg_advisory_xact_lock(hashtextextended('endpoints of ' || tickwork.current_workspace(), 0))`);
  return firstRow(
    tx,
    `INSERT INTO metadata.endpoints (id, url, event_types, created_at)
     SELECT $1, $2, $3, $4 WHERE (SELECT count(*) FROM metadata.endpoints) < $5
     RETURNING ${COLUMNS}`,
    [endpoint.id, endpoint.url, endpoint.eventTypes, endpoint.createdAt, most],
  );
}

export function listEndpoints(tx: EntityManager, afterId: string | null, count: number): Promise<Endpoint[]> {
  const sql = `SELECT ${COLUMNS} FROM metadata.endpoints WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`;
  return rows(tx, sql, [afterId, count]);
}

export async function deleteEndpoint(tx: EntityManager, id: string): Promise<boolean> {
  return (await rows(tx, 'DELETE FROM metadata.endpoints WHERE id = $1 RETURNING id', [id])).length > 0;
}
