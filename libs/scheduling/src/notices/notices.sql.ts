import type { EntityManager } from 'typeorm';
import { firstRow, NotFound, requireId, rows } from '#foundation';
import type { Cause } from './causes.js';
import type { NoticeFilter, NoticeRow } from './notice.js';

/** Whoever changes notices holds this until commit. Those who raise and clear causes never wait for it. */
export async function lockNotices(tx: EntityManager): Promise<void> {
  await rows(tx, `SELECT pg_advisory_xact_lock(hashtextextended('tickwork.notices', 0))`);
}

export async function readNotice(tx: EntityManager, id: string): Promise<NoticeRow> {
  const row = await firstRow<NoticeRow>(tx, 'SELECT * FROM tickwork.notices WHERE id = $1', [requireId('notice', id)]);
  if (!row) throw new NotFound('notice', id);
  return row;
}

export function listNotices(
  tx: EntityManager,
  filter: NoticeFilter,
  afterId: string | null,
  count: number,
): Promise<NoticeRow[]> {
  return rows(
    tx,
    `SELECT * FROM tickwork.notices
     WHERE ($1::text IS NULL OR state = $1 OR ($1 = 'unresolved' AND resolved_at IS NULL))
       AND ($2::text IS NULL OR kind = $2) AND ($3::text IS NULL OR subject = $3) AND ($4::uuid IS NULL OR id < $4)
     ORDER BY id DESC LIMIT $5`,
    [filter.state, filter.kind, filter.subject, afterId, count],
  );
}

export async function acknowledgeNotice(tx: EntityManager, id: string, by: string, now: Date): Promise<void> {
  await lockNotices(tx);
  await rows(
    tx,
    `UPDATE tickwork.notices SET acknowledged_at = $3, acknowledged_by = $2, known_at = $3, has_news = false
     WHERE id = $1 AND state = 'open'`,
    [id, by, now],
  );
}

export interface CauseRow {
  workspace_id: string;
  ref: string;
  message: string;
  raised_at: Date;
}

export function listCauses(
  tx: EntityManager,
  { kind, subject }: Pick<Cause, 'kind' | 'subject'>,
  after: string[],
  count: number,
): Promise<CauseRow[]> {
  return rows(
    tx,
    `SELECT workspace_id, ref, message, raised_at FROM tickwork.causes
     WHERE kind = $1 AND subject = $2 AND ($3::text IS NULL OR (workspace_id, ref) > ($3, $4))
     ORDER BY workspace_id, ref LIMIT $5`,
    [kind, subject, after[0], after[1], count],
  );
}

export async function clearOwnCauses(tx: EntityManager, cause: Omit<Cause, 'message'>): Promise<void> {
  await rows(
    tx,
    `DELETE FROM tickwork.causes
     WHERE kind = $1 AND subject = $2 AND workspace_id = coalesce($3, tickwork.current_workspace()) AND ($4::text IS NULL OR ref = $4)`,
    [cause.kind, cause.subject, cause.workspaceId, cause.ref],
  );
}

export async function removeResolved(tx: EntityManager, before: Date): Promise<void> {
  await lockNotices(tx);
  await rows(
    tx,
    'DELETE FROM tickwork.notices WHERE id = ANY (ARRAY(SELECT id FROM tickwork.notices WHERE resolved_at < $1 LIMIT 5000))',
    [before],
  );
}
