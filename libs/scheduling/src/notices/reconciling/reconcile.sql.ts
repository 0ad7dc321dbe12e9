import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';
import type { NoticeRow } from '../notice.js';
import type { NoticeValues, Standing } from './lifecycle.js';

const HAS_NEWS = 'has_news AND resolved_at IS NULL AND known_at <= $1';

/** Takes the start of the quiet time as $1. */
export const IS_BEHIND = `(EXISTS (SELECT FROM tickwork.cause_changes) OR EXISTS (SELECT FROM tickwork.notices WHERE ${HAS_NEWS}))`;

export async function isBehind(tx: EntityManager, quietSince: Date): Promise<boolean> {
  return (await onlyRow<{ behind: boolean }>(tx, `SELECT ${IS_BEHIND} AS behind`, [quietSince])).behind;
}

type Change = Omit<Standing, 'cause_count' | 'workspace_count'>;

/** Folds the oldest changes into the counts, and says which kinds and subjects they touched. */
export function takeChanges(tx: EntityManager, limit: number): Promise<Change[]> {
  return rows(
    tx,
    `WITH taken AS (
       DELETE FROM tickwork.cause_changes
       WHERE id <= (SELECT max(id) FROM (SELECT id FROM tickwork.cause_changes ORDER BY id LIMIT $1) oldest)
       RETURNING *
     ), counted AS (
       INSERT INTO tickwork.cause_counts AS counts (kind, subject, workspace_id, causes)
       SELECT kind, subject, workspace_id, sum(causes) FROM taken GROUP BY 1, 2, 3 HAVING sum(causes) <> 0
       ON CONFLICT (kind, subject, workspace_id) DO UPDATE SET causes = counts.causes + excluded.causes
     )
     SELECT kind, subject, max(raised_at) AS raised_at, max(example) AS example,
       CASE WHEN min(workspace_id) <> max(workspace_id) THEN '' WHEN max(raised_at) IS NOT NULL THEN min(workspace_id) END AS only_workspace
     FROM taken GROUP BY 1, 2`,
    [limit],
  );
}

export function readStandings(tx: EntityManager, changes: Change[]): Promise<Standing[]> {
  return rows(
    tx,
    `WITH emptied AS (DELETE FROM tickwork.cause_counts WHERE causes <= 0)
     SELECT kind, subject, change.raised_at, cause_count, workspace_count,
       coalesce(remaining.only_workspace, change.only_workspace) AS only_workspace,
       coalesce(
         (SELECT message FROM tickwork.causes c WHERE c.kind = change.kind AND c.subject = change.subject
          ORDER BY workspace_id, ref LIMIT 1),
         change.example) AS example
     FROM jsonb_to_recordset($1) AS change (kind text, subject text, raised_at timestamptz, example text, only_workspace text),
     LATERAL (
       SELECT coalesce(sum(causes), 0)::integer AS cause_count,
         (count(*) FILTER (WHERE workspace_id NOT IN ('', '*')))::integer AS workspace_count,
         CASE WHEN count(*) > 1 THEN '' ELSE min(workspace_id) END AS only_workspace
       FROM tickwork.cause_counts c WHERE c.kind = change.kind AND c.subject = change.subject AND causes > 0) remaining`,
    [JSON.stringify(changes)],
  );
}

export function latestNotices(tx: EntityManager, standings: Standing[], resolvedSince: Date): Promise<NoticeRow[]> {
  return rows(
    tx,
    `SELECT latest.* FROM unnest($1::text[], $2::text[]) AS wanted (kind, subject),
     LATERAL (
       SELECT * FROM tickwork.notices n WHERE n.kind = wanted.kind AND n.subject = wanted.subject
       ORDER BY resolved_at DESC NULLS FIRST LIMIT 1) latest
     WHERE resolved_at IS NULL OR resolved_at > $3`,
    [standings.map(({ kind }) => kind), standings.map(({ subject }) => subject), resolvedSince],
  );
}

export function noticesWithNews(tx: EntityManager, quietSince: Date): Promise<NoticeRow[]> {
  return rows(tx, `SELECT * FROM tickwork.notices WHERE ${HAS_NEWS} LIMIT 1000`, [quietSince]);
}

const CHANGING = `only_workspace, example, cause_count, workspace_count, last_raised_at, acknowledged_at, acknowledged_by,
  resolved_at, announcements, known_at, has_news`;

export async function saveNotices(tx: EntityManager, notices: NoticeValues[]): Promise<void> {
  if (notices.length === 0) return;
  await rows(
    tx,
    `INSERT INTO tickwork.notices (id, kind, subject, opened_at, ${CHANGING})
     SELECT id, kind, subject, opened_at, ${CHANGING} FROM jsonb_populate_recordset(NULL::tickwork.notices, $1)
     ON CONFLICT (id) DO UPDATE SET (${CHANGING}) = (SELECT ${CHANGING} FROM (SELECT excluded.*) AS saved)`,
    [JSON.stringify(notices)],
  );
}
