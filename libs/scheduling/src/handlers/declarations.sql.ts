import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { Policies } from './policies.js';

export const DECLARED_OWNER = 'tickwork.declared';

export interface Declaration {
  handler: string;
  fingerprint: string;
  policies: Policies;
  scope: string | null;
}

/** A version that had gone and comes back, as in a rollback, counts as new. */
export async function announce(
  tx: EntityManager,
  declarations: Declaration[],
  aliveSince: Date,
  now: Date,
): Promise<void> {
  await rows(
    tx,
    `INSERT INTO tickwork.declarations AS known (handler, fingerprint, policies, scope, first_seen_at, seen_at)
     SELECT handler, fingerprint, policies, scope, $3, $3
     FROM jsonb_to_recordset($1) AS own (handler text, fingerprint text, policies jsonb, scope text) ORDER BY handler
     ON CONFLICT (handler, fingerprint) DO UPDATE
       SET seen_at = $3, first_seen_at = CASE WHEN known.seen_at < $2 THEN $3 ELSE known.first_seen_at END`,
    [JSON.stringify(declarations), aliveSince, now],
  );
}

/** For each handler, the newest version that a live worker has. */
export function leadingVersions(
  tx: EntityManager,
  names: string[],
  aliveSince: Date,
): Promise<{ handler: string; fingerprint: string; applied_at: Date | null }[]> {
  return rows(
    tx,
    `SELECT DISTINCT ON (handler) handler, fingerprint, applied_at FROM tickwork.declarations
     WHERE handler = ANY ($1) AND seen_at >= $2 ORDER BY handler, first_seen_at DESC, applied_at DESC NULLS FIRST`,
    [names, aliveSince],
  );
}

/** The schedules that other versions of these handlers declared, in any scope but the one to keep. */
export async function strandedSchedules(
  tx: EntityManager,
  names: string[],
  keep: string | null,
  limit: number,
): Promise<string[]> {
  const stranded = await rows<{ id: string }>(
    tx,
    `SELECT id FROM tickwork.schedules
     WHERE EXISTS (SELECT FROM tickwork.declarations WHERE handler = ANY ($1) AND scope <> coalesce($2, ''))
       AND owner_type = '${DECLARED_OWNER}' AND handler = ANY ($1) AND owner_id <> coalesce($2, '')
     LIMIT $3`,
    [names, keep, limit],
  );
  return stranded.map(({ id }) => id);
}

export async function markApplied(
  tx: EntityManager,
  names: string[],
  fingerprint: string,
  aliveSince: Date,
  now: Date,
): Promise<void> {
  await rows(
    tx,
    `WITH gone AS (DELETE FROM tickwork.declarations WHERE handler = ANY ($1) AND fingerprint <> $2 AND seen_at < $3)
     UPDATE tickwork.declarations SET applied_at = CASE WHEN fingerprint = $2 THEN $4::timestamptz END
     WHERE handler = ANY ($1) AND (fingerprint = $2 OR seen_at >= $3)`,
    [names, fingerprint, aliveSince, now],
  );
}
