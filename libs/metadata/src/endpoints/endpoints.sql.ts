import type { EntityManager } from 'typeorm';
import { firstRow, NotFound, onlyRow, requireId, rows } from '#foundation';
import type { Endpoint, EndpointChange, NewEndpoint } from './endpoint.js';

const COLUMNS = `id, url, event_types AS "eventTypes",
  CASE WHEN disabled_reason IS NULL THEN 'enabled' ELSE 'disabled' END AS state,
  disabled_reason AS "disabledReason", failing_since AS "failingSince",
  EXISTS (SELECT FROM metadata.replays WHERE endpoint_id = endpoints.id) AS replaying, created_at AS "createdAt"`;

/** The condition that the `type` in scope meets one of these patterns. */
export const subscribedBy = (patterns: string): string =>
  `EXISTS (SELECT FROM unnest(${patterns}) AS pattern
           WHERE pattern = type OR (right(pattern, 1) = '*' AND starts_with(type, left(pattern, -1))))`;

/** Makes the workspace's other creations wait. Answers with its id. */
export async function lockEndpointList(tx: EntityManager): Promise<string> {
  const sql = `SELECT tickwork.current_workspace() AS id,
    pg_advisory_xact_lock(hashtextextended('endpoints of ' || tickwork.current_workspace(), 0))`;
  return (await onlyRow<{ id: string }>(tx, sql)).id;
}

/** Answers with nothing if the workspace has `most` endpoints already. */
export function insertEndpoint(
  tx: EntityManager,
  endpoint: NewEndpoint & { id: string; sealed: Buffer; createdAt: Date },
  most: number,
): Promise<Endpoint | undefined> {
  return firstRow(
    tx,
    `INSERT INTO metadata.endpoints (id, url, event_types, secrets, created_at)
     SELECT $1, $2, $3, $4, $5 WHERE (SELECT count(*) FROM metadata.endpoints) < $6
     RETURNING ${COLUMNS}`,
    [endpoint.id, endpoint.url, endpoint.eventTypes, endpoint.sealed, endpoint.createdAt, most],
  );
}

export async function readEndpoint(tx: EntityManager, id: string): Promise<Endpoint> {
  const sql = `SELECT ${COLUMNS} FROM metadata.endpoints WHERE id = $1`;
  const endpoint = await firstRow<Endpoint>(tx, sql, [requireId('endpoint', id)]);
  if (!endpoint) throw new NotFound('endpoint', id);
  return endpoint;
}

/** Whoever changes an endpoint's entries or schedules takes this first. Appends do not wait for it. */
export function lockEndpoint(tx: EntityManager, id: string): Promise<{ id: string } | undefined> {
  return firstRow(tx, 'SELECT id FROM metadata.endpoints WHERE id = $1 FOR NO KEY UPDATE', [id]);
}

/** Answers with the id as it is stored. */
export async function requireLocked(tx: EntityManager, id: string): Promise<string> {
  const locked = await lockEndpoint(tx, requireId('endpoint', id));
  if (!locked) throw new NotFound('endpoint', id);
  return locked.id;
}

export function listEndpoints(tx: EntityManager, afterId: string | null, count: number): Promise<Endpoint[]> {
  const sql = `SELECT ${COLUMNS} FROM metadata.endpoints WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`;
  return rows(tx, sql, [afterId, count]);
}

export async function updateEndpoint(tx: EntityManager, id: string, change: EndpointChange): Promise<void> {
  const sql = `UPDATE metadata.endpoints SET url = coalesce($2, url), event_types = coalesce($3, event_types) WHERE id = $1`;
  await rows(tx, sql, [id, change.url, change.eventTypes]);
}

export async function forgetFailures(tx: EntityManager, id: string): Promise<void> {
  await rows(tx, 'UPDATE metadata.endpoints SET failing_since = NULL, failed_rounds = 0 WHERE id = $1', [id]);
}

/** Null enables it. */
export async function storeDisabledReason(tx: EntityManager, id: string, reason: string | null): Promise<void> {
  await rows(tx, 'UPDATE metadata.endpoints SET disabled_reason = $2 WHERE id = $1', [id, reason]);
}

export function readSecrets(tx: EntityManager, id: string): Promise<{ workspaceId: string; sealed: Buffer }> {
  return onlyRow(tx, 'SELECT workspace_id AS "workspaceId", secrets AS sealed FROM metadata.endpoints WHERE id = $1', [
    id,
  ]);
}

export async function storeSecrets(tx: EntityManager, id: string, sealed: Buffer): Promise<void> {
  await rows(tx, 'UPDATE metadata.endpoints SET secrets = $2 WHERE id = $1', [id, sealed]);
}

export async function deleteEndpoint(tx: EntityManager, id: string): Promise<void> {
  await rows(tx, 'DELETE FROM metadata.webhook_attempts WHERE endpoint_id = $1', [id]);
  await rows(tx, 'DELETE FROM metadata.endpoints WHERE id = $1', [id]);
}
