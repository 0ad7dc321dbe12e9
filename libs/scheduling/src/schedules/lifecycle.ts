import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import { clearCauses, raiseCauses } from '../notices/causes.js';
import { requeueFailures, WAITING_STAGES } from '../runs/runs.sql.js';
import type { PauseCause, ScheduleRow } from './schedule.js';

const PAUSED = 'schedule-paused';

export interface Pause {
  schedule: Pick<ScheduleRow, 'id' | 'workspace_id' | 'handler'>;
  cause: PauseCause;
  reason: string | null;
}

/**
 * Pauses locked schedules and holds their waiting runs. A pause that nobody asked for raises a notice.
 * Pausing again leaves alone what was triggered or retried during the pause, unless it cannot run.
 */
export async function pauseSchedules(tx: EntityManager, pauses: Pause[], now: Date): Promise<void> {
  if (pauses.length === 0) return;
  const ids = pauses.map(({ schedule }) => schedule.id);
  await rows(
    tx,
    `WITH holding AS (
       SELECT id FROM unnest($1::uuid[], $2::text[]) AS pause (id, cause) JOIN tickwork.schedules USING (id)
       WHERE paused_at IS NULL OR cause = 'invalid'
     ), held AS (
       UPDATE tickwork.runs SET stage = 'parked', wake_at = NULL, forced = false
       WHERE schedule_id = ANY (ARRAY(SELECT id FROM holding)) AND closed_at IS NULL AND stage IN ${WAITING_STAGES})
     UPDATE tickwork.schedules s
     SET paused_at = coalesce(paused_at, $4), pause_reason = coalesce(pause.reason, pause_reason),
       wake_at = CASE WHEN paused_at IS NOT NULL THEN wake_at END,
       pause_cause = CASE WHEN pause.cause = 'manual' THEN coalesce(pause_cause, 'manual') ELSE pause.cause END
     FROM unnest($1::uuid[], $2::text[], $3::text[]) AS pause (id, cause, reason)
     WHERE s.id = pause.id AND s.id = ANY ($1)`,
    [ids, pauses.map(({ cause }) => cause), pauses.map(({ reason }) => reason), now],
  );
  const causes = pauses
    .filter(({ cause }) => cause !== 'manual')
    .map(({ schedule, reason }) => ({
      kind: PAUSED,
      subject: schedule.handler,
      workspaceId: schedule.workspace_id,
      ref: schedule.id,
      message: `Schedule ${schedule.id} of ${schedule.handler} is paused. ${reason}. Mend the cause, then resume it.`,
    }));
  await raiseCauses(tx, causes, now);
}

export async function resumeSchedule(tx: EntityManager, schedule: ScheduleRow, now: Date): Promise<void> {
  await rows(
    tx,
    `UPDATE tickwork.schedules
     SET paused_at = NULL, pause_cause = NULL, pause_reason = NULL, failed_run_ids = NULL, resumed_at = $2, wake_at = $2
     WHERE id = $1`,
    [schedule.id, now],
  );
  if (schedule.pause_cause === 'failures') {
    await requeueFailures(
      tx,
      schedule.failed_run_ids ?? [],
      { stage: 'parked', forced: false, dismissedToo: false },
      now,
    );
  }
  await clearCauses(tx, PAUSED, [schedule.id]);
}

/** Cancels their waiting runs, and closes their failures: nothing is left to retry them for. */
export async function removeSchedules(tx: EntityManager, ids: string[], now: Date): Promise<number> {
  if (ids.length === 0) return 0;
  // The delete waits for any claim in flight, so the next statement sees the runs that it made.
  const removed = await rows<{ id: string }>(tx, 'DELETE FROM tickwork.schedules WHERE id = ANY ($1) RETURNING id', [
    ids,
  ]);
  await rows(
    tx,
    `WITH closed AS (
       UPDATE tickwork.runs
       SET closed_at = $2, wake_at = NULL, finished_at = coalesce(finished_at, $2),
         reason = CASE WHEN stage = 'failed' THEN reason ELSE 'Its schedule was removed' END,
         stage = CASE WHEN stage = 'failed' THEN stage ELSE 'cancelled' END
       WHERE schedule_id = ANY ($1) AND closed_at IS NULL AND stage <> 'running'
       RETURNING id)
     DELETE FROM tickwork.causes
     WHERE kind IN ('${PAUSED}', 'run-failed') AND ref = ANY (ARRAY(SELECT id FROM closed)::text[] || $1::uuid[]::text[])`,
    [ids, now],
  );
  return removed.length;
}
