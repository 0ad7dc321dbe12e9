import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Answer } from '../sending/sender.js';
import type { Health } from './retry-policy.js';

const ENTRIES_PER_PAGE = 500;
const STORED_BYTES_PER_PAGE = 1024 * 1024;
const ATTEMPTS_KEPT = 100_000;

export interface Recipient extends Health {
  id: string;
  url: string;
  secrets: Buffer;
}

export interface Entry {
  eventId: string;
  attempts: number;
  type: string;
  occurredAt: Date;
  /** As JSON. */
  data: string;
}

export interface Attempted extends Answer {
  eventId: string;
  number: number;
  startedAt: Date;
  durationMs: number;
}

/** Nothing if the endpoint is gone, or has been handed to another run. */
export function readRecipient(
  tx: EntityManager,
  { id, scheduleId }: { id: string; scheduleId: string },
  lock: '' | 'FOR NO KEY UPDATE' = '',
): Promise<Recipient | undefined> {
  return firstRow(
    tx,
    `SELECT id, url, secrets, disabled_reason AS "disabledReason", failing_since AS "failingSince",
       failed_rounds AS "failedRounds", resting_until AS "restingUntil"
     FROM metadata.endpoints WHERE id = $1 AND schedule_id = $2 ${lock}`,
    [id, scheduleId],
  );
}

/** An outbox fills and empties faster than its statistics follow. */
export async function keepToIndexes(tx: EntityManager): Promise<void> {
  await rows(
    tx,
    `SELECT set_config(name, 'off', true) FROM unnest('{jit,enable_seqscan,enable_bitmapscan,enable_sort}'::text[]) AS name`,
  );
}

export function readDueEntries(tx: EntityManager, endpointId: string, now: Date): Promise<Entry[]> {
  return rows(
    tx,
    `SELECT event_id AS "eventId", attempts, type, occurred_at AS "occurredAt", data::text FROM (
       SELECT *, sum(pg_column_size(data)) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
       FROM (
         SELECT event_id, attempts FROM metadata.outbox WHERE endpoint_id = $1 AND due_at <= $2
         ORDER BY due_at, event_id LIMIT ${ENTRIES_PER_PAGE}) entry,
         LATERAL (SELECT type, occurred_at, data FROM metadata.events WHERE id = event_id LIMIT 1) event) page
     WHERE coalesce(bytes_before, 0) < ${STORED_BYTES_PER_PAGE}`,
    [endpointId, now],
  );
}

/** Finds each row by its whole key, whatever the planner believes of the endpoint's backlog. */
const entryOf = (eventId: string): string =>
  `(SELECT ctid FROM (SELECT ctid, endpoint_id FROM metadata.outbox WHERE event_id = ${eventId} OFFSET 0) entry WHERE endpoint_id = $1)`;

export async function removeEntries(tx: EntityManager, endpointId: string, eventIds: string[]): Promise<void> {
  if (eventIds.length === 0) return;
  await rows(
    tx,
    `DELETE FROM metadata.outbox WHERE ctid = ANY (ARRAY(SELECT ${entryOf('given.id')} FROM unnest($2::uuid[]) AS given (id)))`,
    [endpointId, eventIds],
  );
}

/** Passes over an entry that a replay or a retry has given fresh attempts meanwhile. Answers how many are spent. */
export async function postponeEntries(
  tx: EntityManager,
  endpointId: string,
  failures: { eventId: string; number: number; retryAt: Date | null }[],
): Promise<number> {
  if (failures.length === 0) return 0;
  const postponed = await rows<{ spent: boolean }>(
    tx,
    `WITH failure AS MATERIALIZED (
       SELECT *, ${entryOf('"eventId"')} AS place
       FROM json_to_recordset($2) AS given ("eventId" uuid, number smallint, "retryAt" timestamptz))
     UPDATE metadata.outbox SET attempts = number, retry_at = coalesce("retryAt", 'infinity') FROM failure
     WHERE outbox.ctid = place AND attempts = number - 1 RETURNING "retryAt" IS NULL AS spent`,
    [endpointId, JSON.stringify(failures)],
  );
  return postponed.filter(({ spent }) => spent).length;
}

/** Stores the endpoint's health, adds to its log, and drops what that pushes out. Needs the endpoint's lock. */
export async function storeRound(
  tx: EntityManager,
  endpointId: string,
  health: Health,
  attempts: Attempted[],
): Promise<void> {
  await rows(
    tx,
    `WITH endpoint AS (
       UPDATE metadata.endpoints SET attempts_logged = attempts_logged + $3,
         disabled_reason = $4, failing_since = $5, failed_rounds = $6, resting_until = $7
       WHERE id = $1 RETURNING attempts_logged - $3 AS before),
     trimmed AS (
       DELETE FROM metadata.webhook_attempts WHERE endpoint_id = $1
         AND position > (SELECT before - ${ATTEMPTS_KEPT} FROM endpoint) AND position <= (SELECT before + $3 - ${ATTEMPTS_KEPT} FROM endpoint))
     INSERT INTO metadata.webhook_attempts (endpoint_id, position, event_id, started_at, duration_ms, number, status, detail)
     SELECT $1, (SELECT before FROM endpoint) + ordinality, "eventId", "startedAt", "durationMs", number, status, detail
     FROM ROWS FROM (json_to_recordset($2) AS
       ("eventId" uuid, "startedAt" timestamptz, "durationMs" integer, number smallint, status smallint, detail text)) WITH ORDINALITY`,
    [
      ...[endpointId, JSON.stringify(attempts), attempts.length],
      ...[health.disabledReason, health.failingSince, health.failedRounds, health.restingUntil],
    ],
  );
}

export async function handBack(
  tx: EntityManager,
  { id, scheduleId }: { id: string; scheduleId: string },
): Promise<boolean> {
  const sql = `UPDATE metadata.endpoints SET schedule_id = NULL, handed_until = NULL WHERE id = $1 AND schedule_id = $2 RETURNING id`;
  return (await rows(tx, sql, [id, scheduleId])).length > 0;
}
