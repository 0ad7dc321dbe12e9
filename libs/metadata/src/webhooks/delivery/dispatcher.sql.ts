import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';

const ENDPOINTS_PER_TICK = 1000;

/**
 * The enabled endpoints that have entries, soonest first, with when each next needs a run. It hops through the index
 * from one endpoint's first entry to the next endpoint's, and so reads no backlog and no idle endpoint.
 */
export function soonestEndpoints(tx: EntityManager): Promise<{ workspaceId: string; id: string; at: Date }[]> {
  const first = (where: string): string =>
    `SELECT workspace_id, endpoint_id, due_at FROM metadata.outbox WHERE ${where}
     ORDER BY workspace_id, endpoint_id, due_at LIMIT 1`;
  // A bound on all three columns starts the scan past the endpoint's entries, where one on two would walk through them.
  const past = `(workspace_id, endpoint_id, due_at) > (head.workspace_id, head.endpoint_id, 'infinity')`;
  return rows(
    tx,
    `WITH RECURSIVE head AS ((${first('true')}) UNION ALL SELECT next.* FROM head, LATERAL (${first(past)}) next)
     SELECT workspace_id AS "workspaceId", endpoint_id AS id, at FROM head, LATERAL (
       SELECT greatest(due_at, resting_until, handed_until) AS at FROM metadata.endpoints
       WHERE workspace_id = head.workspace_id AND id = endpoint_id AND disabled_reason IS NULL LIMIT 1) endpoint
     WHERE at < 'infinity' ORDER BY at LIMIT ${ENDPOINTS_PER_TICK}`,
  );
}

/** Locks those that have no run, or one whose time is up. */
export function lockUnattended(tx: EntityManager, ids: string[], now: Date): Promise<{ id: string; stale: boolean }[]> {
  return rows(
    tx,
    `SELECT id, schedule_id IS NOT NULL AS stale FROM metadata.endpoints
     WHERE id = ANY ($1) AND (handed_until IS NULL OR handed_until <= $2) FOR NO KEY UPDATE SKIP LOCKED`,
    [ids, now],
  );
}

export async function handOver(
  tx: EntityManager,
  schedules: { id: string; owner: { id: string } }[],
  until: Date,
): Promise<void> {
  await rows(
    tx,
    `UPDATE metadata.endpoints SET schedule_id = given.schedule_id, handed_until = $3
     FROM unnest($1::uuid[], $2::uuid[]) AS given (id, schedule_id) WHERE endpoints.id = given.id`,
    [schedules.map(({ owner }) => owner.id), schedules.map(({ id }) => id), until],
  );
}
