import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';
import type { AttemptQuery, EntryCount, OutboxEntry, WebhookAttempt } from './outbox.shapes.js';

const CHOSEN = 'endpoint_id = $1 AND ($2::uuid IS NULL OR event_id = $2)';

export function listEntries(
  tx: EntityManager,
  id: string,
  afterId: string | null,
  count: number,
): Promise<OutboxEntry[]> {
  return rows(
    tx,
    `SELECT event_id AS id, attempts, nullif(due_at, 'infinity') AS "nextAttemptAt" FROM metadata.outbox
     WHERE endpoint_id = $1 AND ($2::uuid IS NULL OR event_id > $2) ORDER BY event_id LIMIT $3`,
    [id, afterId, count],
  );
}

export function renewEntries(tx: EntityManager, id: string, eventId?: string): Promise<EntryCount> {
  return onlyRow(
    tx,
    `WITH renewed AS (UPDATE metadata.outbox SET attempts = 0, retry_at = NULL WHERE ${CHOSEN} AND attempts > 0 RETURNING 1)
     SELECT count(*)::integer FROM renewed`,
    [id, eventId],
  );
}

export function deleteEntries(tx: EntityManager, id: string, eventId?: string): Promise<EntryCount> {
  const sql = `WITH gone AS (DELETE FROM metadata.outbox WHERE ${CHOSEN} RETURNING 1) SELECT count(*)::integer FROM gone`;
  return onlyRow(tx, sql, [id, eventId]);
}

export async function hasSpentEntries(tx: EntityManager, id: string): Promise<boolean> {
  const sql = `SELECT 1 FROM metadata.outbox WHERE endpoint_id = $1 AND due_at = 'infinity' LIMIT 1`;
  return (await rows(tx, sql, [id])).length > 0;
}

export async function endRest(tx: EntityManager, id: string): Promise<void> {
  await rows(tx, 'UPDATE metadata.endpoints SET resting_until = NULL WHERE id = $1', [id]);
}

export function listAttempts(
  tx: EntityManager,
  id: string,
  { cursor, eventId, outcome }: AttemptQuery,
  count: number,
): Promise<WebhookAttempt[]> {
  return rows(
    tx,
    `SELECT position::float8, event_id AS "eventId", number, outcome, status, detail,
       started_at AS "startedAt", duration_ms AS "durationMs"
     FROM metadata.webhook_attempts attempt,
       LATERAL (SELECT CASE WHEN status BETWEEN 200 AND 299 THEN 'delivered' ELSE 'failed' END AS outcome) judged
     WHERE ${CHOSEN} AND ($3::bigint IS NULL OR position < $3) AND ($4::text IS NULL OR outcome = $4)
     ORDER BY attempt.position DESC LIMIT $5`,
    [id, eventId, cursor, outcome, count],
  );
}
