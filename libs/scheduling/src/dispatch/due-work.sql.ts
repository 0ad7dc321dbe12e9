import type { EntityManager } from 'typeorm';
import { onlyRow, rows, SECOND } from '#foundation';
import { NEXT_PAYLOAD } from '../runs/runs.sql.js';
import { SWEEPS } from '../scopes.js';

export type DueTable = 'schedules' | 'runs';

/** A workspace with no more than this due takes the express lane. */
export const FEW = 10;

export const GROUPS_PER_PAGE = 1000;

/** How long a published run may go unstarted before its message is taken for lost. */
export const REPUBLISH_AFTER = 10 * SECOND;

const MINUTE_OF = 'tickwork.wake_minute(workspace_id, wake_at)';

export interface DueGroup {
  minute: string;
  workspace_id: string;
  /** Counted no further than one past `FEW`. */
  count: number;
}

export interface Turn {
  workspace_id: string;
  minutes: string[];
  quota: number;
}

export interface ReadyRun {
  id: string;
  workspace_id: string;
  handler: string;
}

/** Hops through the index from one workspace and minute to the next, so the size of a backlog costs nothing. Sweeps are on every page. */
export function dueGroups(
  tx: EntityManager,
  table: DueTable,
  after: Omit<DueGroup, 'count'>,
  now: Date,
): Promise<DueGroup[]> {
  const groupAfter = (minute: string, workspace: string): string =>
    `SELECT ${MINUTE_OF} AS minute, workspace_id FROM tickwork.${table}
     WHERE (${MINUTE_OF}, workspace_id) > (${minute}, ${workspace}) AND ${MINUTE_OF} <= $1 AND wake_at <= $1
     ORDER BY 1, 2 LIMIT 1`;
  return rows(
    tx,
    `WITH RECURSIVE due AS (
       (${groupAfter('$2::timestamptz', '$3::text')})
       UNION ALL
       SELECT following.* FROM due, LATERAL (${groupAfter('due.minute', 'due.workspace_id')}) following)
     (SELECT '-infinity' AS minute, workspace_id, 1 AS count FROM tickwork.${table}
      WHERE ${MINUTE_OF} = '-infinity' AND wake_at <= $1 LIMIT 1)
     UNION ALL
     (SELECT to_json(minute) #>> '{}', workspace_id, (
       SELECT count(*)::integer FROM (
         SELECT FROM tickwork.${table}
         WHERE ${MINUTE_OF} = due.minute AND workspace_id = due.workspace_id AND wake_at <= $1
         LIMIT ${FEW + 1}) some_due) AS count
     FROM due LIMIT ${GROUPS_PER_PAGE})`,
    [now, after.minute, after.workspace_id],
  );
}

/** Locks each turn's oldest due rows, and passes over those that others hold. $1 is the turns as JSON, and $2 is now. */
export function takeTurnsSql(table: DueTable, columns: string): string {
  return `SELECT taken.* FROM jsonb_to_recordset($1) AS turn (workspace_id text, minutes timestamptz[], quota integer),
    LATERAL (
      SELECT due.* FROM unnest(turn.minutes) AS minute, LATERAL (
        SELECT ${columns} FROM tickwork.${table}
        WHERE ${MINUTE_OF} = minute AND workspace_id = turn.workspace_id AND wake_at <= $2
        ORDER BY wake_at LIMIT turn.quota FOR NO KEY UPDATE SKIP LOCKED) due
      LIMIT turn.quota) taken`;
}

/** Runs whose wait is over, and runs whose message seems lost. */
export function takeDueRuns(tx: EntityManager, turns: Turn[], now: Date): Promise<ReadyRun[]> {
  return rows(
    tx,
    `UPDATE tickwork.runs SET stage = 'published', wake_at = $3, payload = ${NEXT_PAYLOAD}, correction = NULL
     WHERE id = ANY (ARRAY(${takeTurnsSql('runs', 'id')}))
     RETURNING id, workspace_id, handler`,
    [JSON.stringify(turns), now, new Date(now.getTime() + REPUBLISH_AFTER)],
  );
}

export async function nextWake(tx: EntityManager, now: Date, horizon: Date): Promise<Date | null> {
  const soonest =
    (minutes: string) =>
    (table: DueTable): string =>
      `(SELECT min(wake_at) FROM tickwork.${table} WHERE ${MINUTE_OF} ${minutes} AND wake_at > $1 AND wake_at <= $2)`;
  const ofWorkspaces = soonest(`BETWEEN tickwork.wake_minute('', $1) AND $2`);
  const ofSweeps = soonest(`= '-infinity' AND workspace_id = '${SWEEPS}'`);
  const sql = `SELECT least(${ofWorkspaces('schedules')}, ${ofWorkspaces('runs')}, ${ofSweeps('schedules')}, ${ofSweeps('runs')}) AS at`;
  return (await onlyRow<{ at: Date | null }>(tx, sql, [now, horizon])).at;
}
