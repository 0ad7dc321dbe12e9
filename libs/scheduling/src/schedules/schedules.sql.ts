import type { EntityManager } from 'typeorm';
import { firstRow, NotFound, requireId, rows } from '#foundation';
import type { Owner } from '../handlers/handler.js';
import type { ScheduleRow, ScheduleState } from './schedule.js';

export async function readSchedule(
  tx: EntityManager,
  id: string,
  lock: '' | 'FOR NO KEY UPDATE' = '',
): Promise<ScheduleRow> {
  const row = await firstRow<ScheduleRow>(tx, `SELECT * FROM tickwork.schedules WHERE id = $1 ${lock}`, [
    requireId('schedule', id),
  ]);
  if (!row) throw new NotFound('schedule', id);
  return row;
}

/** Whoever moves a schedule's runs into or out of waiting holds this lock, as the dispatcher does. */
export function lockSchedule(tx: EntityManager, id: string): Promise<ScheduleRow> {
  return readSchedule(tx, id, 'FOR NO KEY UPDATE');
}

/** Of the transaction's own workspace. A null handler or key matches any. */
export function schedulesOfOwner(
  tx: EntityManager,
  owner: Owner,
  handlerNames: string[] | null,
  key: string | null,
): Promise<ScheduleRow[]> {
  return rows(
    tx,
    `SELECT * FROM tickwork.schedules
     WHERE workspace_id = tickwork.current_workspace() AND owner_type = $1 AND owner_id = $2
       AND ($3::text[] IS NULL OR handler = ANY ($3)) AND ($4::text IS NULL OR key = $4)`,
    [owner.type, owner.id, handlerNames, key],
  );
}

export function listSchedules(
  tx: EntityManager,
  filter: { workspaceId?: string; owner?: Owner; handlerNames: string[] | null; state?: ScheduleState },
  afterId: string | null,
  count: number,
): Promise<ScheduleRow[]> {
  return rows(
    tx,
    `SELECT * FROM tickwork.schedules
     WHERE ($1::text IS NULL OR workspace_id = $1) AND ($2::text IS NULL OR (owner_type = $2 AND owner_id = $3))
       AND ($4::text[] IS NULL OR handler = ANY ($4)) AND ($6::uuid IS NULL OR id > $6)
       AND ($5::text IS NULL OR $5 = CASE WHEN paused_at IS NOT NULL THEN 'paused'
         WHEN next_run_at IS NULL AND superseded IS NULL THEN 'finished' ELSE 'active' END)
     ORDER BY id LIMIT $7`,
    [filter.workspaceId, filter.owner?.type, filter.owner?.id, filter.handlerNames, filter.state, afterId, count],
  );
}

/** Asks the dispatcher to look at these schedules again. */
export async function wakeSchedules(tx: EntityManager, ids: string[], now: Date): Promise<void> {
  if (ids.length === 0) return;
  await rows(tx, 'UPDATE tickwork.schedules SET wake_at = least(wake_at, $2) WHERE id = ANY ($1)', [ids, now]);
}
