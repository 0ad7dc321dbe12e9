import type { EntityManager } from 'typeorm';
import { firstRow } from '#foundation';
import type { RunRow } from '../runs/run-record.js';
import type { ScheduleRow } from '../schedules/schedule.js';
import { SWEEPS } from '../scopes.js';

export function scheduleOfSweep(tx: EntityManager, handlerName: string): Promise<ScheduleRow | undefined> {
  return firstRow(tx, 'SELECT * FROM tickwork.schedules WHERE workspace_id = $1 AND handler = $2', [
    SWEEPS,
    handlerName,
  ]);
}

export function lastStartedRun(tx: EntityManager, scheduleId: string): Promise<RunRow | undefined> {
  return firstRow(
    tx,
    `SELECT * FROM tickwork.runs WHERE schedule_id = $1 AND started_at IS NOT NULL
     ORDER BY due_at DESC, trigger_number DESC LIMIT 1`,
    [scheduleId],
  );
}
