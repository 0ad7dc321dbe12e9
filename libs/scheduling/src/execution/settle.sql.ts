import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { RunRow } from '../runs/run-record.js';
import type { ScheduleRow } from '../schedules/schedule.js';
import type { Verdict } from './verdict.js';

export type SettlingSchedule = Pick<ScheduleRow, 'id' | 'workspace_id' | 'handler' | 'paused_at' | 'failed_run_ids'>;

/** Passes over rows that others hold, so that one long transaction delays no other run. */
export function lockFreeSchedules(tx: EntityManager, ids: string[]): Promise<SettlingSchedule[]> {
  return rows(
    tx,
    `SELECT id, workspace_id, handler, paused_at, failed_run_ids FROM tickwork.schedules
     WHERE id = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED`,
    [ids],
  );
}

export async function existingSchedules(tx: EntityManager, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  return new Set(
    (await rows<{ id: string }>(tx, 'SELECT id FROM tickwork.schedules WHERE id = ANY ($1)', [ids])).map(
      ({ id }) => id,
    ),
  );
}

export function lockFreeRuns(tx: EntityManager, ids: string[]): Promise<RunRow[]> {
  return rows(tx, 'SELECT * FROM tickwork.runs WHERE id = ANY ($1) FOR NO KEY UPDATE SKIP LOCKED', [ids]);
}

export async function storeVerdicts(
  tx: EntityManager,
  verdicts: (Verdict & { closed: boolean })[],
  now: Date,
): Promise<void> {
  if (verdicts.length === 0) return;
  await rows(
    tx,
    `UPDATE tickwork.runs r
     SET stage = v.stage, lease_id = NULL, worker = NULL, app_version = NULL, alone = false,
       not_before = v.not_before, wake_at = CASE WHEN v.stage = 'timed' THEN greatest(v.not_before, $3) END,
       started_at = v.started_at, failures = v.failures, losses = v.losses, reason = v.reason,
       invalid_since = v.invalid_since, ended_attempts = v.ended_attempts,
       finished_at = CASE WHEN v.stage NOT IN ('timed', 'parked') THEN $3::timestamptz END,
       closed_at = CASE WHEN v.closed THEN $3::timestamptz END
     FROM jsonb_to_recordset($1) AS v (id uuid, stage tickwork.stage, not_before timestamptz, started_at timestamptz,
       failures integer, losses integer, reason text, invalid_since timestamptz, ended_attempts jsonb, closed boolean)
     WHERE r.id = v.id AND r.id = ANY ($2)`,
    [JSON.stringify(verdicts), verdicts.map(({ id }) => id), now],
  );
}

/** Stores their failures in a row, and has the dispatcher look at them again. */
export async function updateSchedules(tx: EntityManager, schedules: SettlingSchedule[], now: Date): Promise<void> {
  if (schedules.length === 0) return;
  await rows(
    tx,
    `UPDATE tickwork.schedules s SET failed_run_ids = new.failed_run_ids, wake_at = least(wake_at, $3)
     FROM jsonb_to_recordset($1) AS new (id uuid, failed_run_ids uuid[]) WHERE s.id = new.id AND s.id = ANY ($2)`,
    [JSON.stringify(schedules), schedules.map(({ id }) => id), now],
  );
}
