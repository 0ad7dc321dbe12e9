import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';

export const WORKSPACES_PER_LOOK = 200;

export async function namesWithGatedRuns(tx: EntityManager, names: string[]): Promise<string[]> {
  const found = await rows<{ name: string }>(
    tx,
    `SELECT name FROM unnest($1::text[]) AS name,
     LATERAL (SELECT FROM tickwork.runs WHERE stage = 'gated' AND handler = name ORDER BY workspace_id, id LIMIT 1) waiting`,
    [names],
  );
  return found.map(({ name }) => name);
}

export async function gatedWorkspaces(tx: EntityManager, name: string, after: string | null): Promise<string[]> {
  const first = (condition: string): string =>
    `SELECT workspace_id FROM tickwork.runs WHERE stage = 'gated' AND handler = $1 AND ${condition} ORDER BY 1 LIMIT 1`;
  const found = await rows<{ workspace_id: string }>(
    tx,
    `WITH RECURSIVE waiting AS (
       (${first('($2::text IS NULL OR workspace_id > $2)')})
       UNION ALL
       SELECT following.* FROM waiting, LATERAL (${first('workspace_id > waiting.workspace_id')}) following)
     SELECT workspace_id FROM waiting LIMIT ${WORKSPACES_PER_LOOK}`,
    [name, after],
  );
  return found.map(({ workspace_id }) => workspace_id);
}

/** Each workspace's oldest first, in turn. A probe is the run that has been tried least. Answers with their workspaces. */
export async function releaseGated(
  tx: EntityManager,
  name: string,
  workspaces: string[],
  count: number,
  probe: boolean,
  now: Date,
): Promise<string[]> {
  const released = await rows<{ workspace_id: string }>(
    tx,
    `UPDATE tickwork.runs SET stage = 'timed', wake_at = $6, not_before = $6
     WHERE id = ANY (ARRAY(
       SELECT id FROM unnest($2::text[]) WITH ORDINALITY AS turn (workspace, position), LATERAL (
         SELECT id, started_at FROM tickwork.runs WHERE stage = 'gated' AND handler = $1 AND workspace_id = workspace
         ORDER BY id LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED) waiting
       ORDER BY CASE WHEN $5 THEN started_at END NULLS FIRST, row_number() OVER (PARTITION BY position ORDER BY id), position
       LIMIT $3))
     RETURNING workspace_id`,
    [name, workspaces, count, probe ? 10 : Math.ceil(count / Math.max(1, workspaces.length)), probe, now],
  );
  return released.map(({ workspace_id }) => workspace_id);
}
