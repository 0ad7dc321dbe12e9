import type { EntityManager } from 'typeorm';
import { firstRow, NotFound, requireId, rows } from '#foundation';
import type { Owner } from '../handlers/handler.js';
import { clearCauses } from '../notices/causes.js';
import { QUEUED_STAGES, type RunRow, type RunState } from './run-record.js';

export const WAITING_STAGES = `(${QUEUED_STAGES.map((stage) => `'${stage}'`).join(', ')})`;

/** The payload of a run's next attempt. One that is corrected during an attempt keeps, until then, what that attempt got. */
export const NEXT_PAYLOAD = `CASE WHEN correction IS NULL THEN payload ELSE nullif(correction, 'null') END`;

export const RUN_FAILED = 'run-failed';

export async function readRun(tx: EntityManager, id: string, lock: '' | 'FOR NO KEY UPDATE' = ''): Promise<RunRow> {
  const row = await firstRow<RunRow>(tx, `SELECT * FROM tickwork.runs WHERE id = $1 ${lock}`, [requireId('run', id)]);
  if (!row) throw new NotFound('run', id);
  return row;
}

export function readRuns(tx: EntityManager, ids: string[]): Promise<RunRow[]> {
  return rows(tx, 'SELECT * FROM tickwork.runs WHERE id = ANY ($1)', [ids]);
}

/** A finishing attempt locks its run and then its schedule, so whoever wants both for a running run does the same. */
export async function lockIfRunning(tx: EntityManager, id: string): Promise<void> {
  await rows(tx, `SELECT FROM tickwork.runs WHERE id = $1 AND stage = 'running' FOR NO KEY UPDATE`, [
    requireId('run', id),
  ]);
}

/** Locks the run's schedule, if it is still there, and has the dispatcher look at it again. */
export function wakeScheduleOfRun(tx: EntityManager, id: string, now: Date): Promise<{ paused: boolean } | undefined> {
  return firstRow(
    tx,
    `UPDATE tickwork.schedules SET wake_at = least(wake_at, $2)
     WHERE id = (SELECT schedule_id FROM tickwork.runs WHERE id = $1) RETURNING paused_at IS NOT NULL AS paused`,
    [requireId('run', id), now],
  );
}

export interface RunSearch {
  workspaceId?: string;
  scheduleId?: string;
  owner?: Owner;
  handlerNames: string[] | null;
  state?: RunState;
  order?: 'oldest' | 'newest';
}

export function listRuns(
  tx: EntityManager,
  search: RunSearch,
  afterId: string | null,
  count: number,
): Promise<RunRow[]> {
  const [beyond, direction] = search.order === 'newest' ? ['<', 'DESC'] : ['>', 'ASC'];
  const stages = search.state === 'queued' ? QUEUED_STAGES : search.state && [search.state];
  const unfinished = search.state === 'queued' || search.state === 'running';
  // Ids sort by due time. Saying so lets one schedule's history be read in order from its unique key.
  const bySchedule = search.scheduleId !== undefined;
  const cursorTime = afterId && new Date(parseInt(afterId.replace('-', '').slice(0, 12), 16));
  return rows(
    tx,
    `SELECT * FROM tickwork.runs
     WHERE ($1::text IS NULL OR workspace_id = $1) AND ($2::uuid IS NULL OR schedule_id = $2)
       AND ($3::text IS NULL OR (owner_type = $3 AND owner_id = $4)) AND ($5::text[] IS NULL OR handler = ANY ($5))
       AND ($6::tickwork.stage[] IS NULL OR stage = ANY ($6)) AND ($7::uuid IS NULL OR id ${beyond} $7)
       AND ($9::timestamptz IS NULL OR due_at ${beyond}= $9) ${unfinished ? 'AND closed_at IS NULL' : ''}
     ORDER BY ${bySchedule ? `due_at ${direction},` : ''} id ${direction} LIMIT $8`,
    [
      ...[search.workspaceId, search.scheduleId, search.owner?.type, search.owner?.id, search.handlerNames, stages],
      ...[afterId, count, bySchedule && Number(cursorTime) > 0 ? cursorTime : null],
    ],
  );
}

/** Gives failed runs their attempts back. Their finished steps stay finished. */
export async function requeueFailures(
  tx: EntityManager,
  ids: string[],
  { stage, forced, dismissedToo }: { stage: 'parked' | 'timed'; forced: boolean; dismissedToo: boolean },
  now: Date,
): Promise<void> {
  await rows(
    tx,
    `UPDATE tickwork.runs
     SET stage = $2, wake_at = $3, forced = $4, queued_at = $6, failures = 0, losses = 0, finished_at = NULL, closed_at = NULL
     WHERE id = ANY ($1) AND stage = 'failed' AND ($5 OR closed_at IS NULL)`,
    [ids, stage, stage === 'timed' ? now : null, forced, dismissedToo, now],
  );
  await clearCauses(tx, RUN_FAILED, ids);
}

export async function cancelRun(tx: EntityManager, id: string, now: Date): Promise<void> {
  await rows(
    tx,
    `UPDATE tickwork.runs
     SET stage = 'cancelled', reason = 'Cancelled by hand', lease_id = NULL, wake_at = NULL, finished_at = $2, closed_at = $2
     WHERE id = $1`,
    [id, now],
  );
}

export async function dismissRun(tx: EntityManager, id: string, now: Date): Promise<void> {
  await rows(tx, 'UPDATE tickwork.runs SET closed_at = coalesce(closed_at, $2) WHERE id = $1', [id, now]);
  await clearCauses(tx, RUN_FAILED, [id]);
}
