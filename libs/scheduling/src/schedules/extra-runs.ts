import type { EntityManager } from 'typeorm';
import { Conflict, firstRow, InvalidInput, newId, onlyRow, rows } from '#foundation';
import { WAITING_STAGES } from '../runs/runs.sql.js';
import type { RunRow } from '../runs/run-record.js';
import { SWEEPS } from '../scopes.js';
import { seriesOf } from '../timings/index.js';
import type { ScheduleRow } from './schedule.js';
import { wakeSchedules } from './schedules.sql.js';

const MAX_BACKFILL = 10_000;

/** One more run of a locked schedule, due now. It goes even during a pause. A sweep joins its pending run. */
export async function triggerRun(tx: EntityManager, schedule: ScheduleRow, now: Date): Promise<RunRow> {
  await wakeSchedules(tx, [schedule.id], now);
  const forced = schedule.paused_at !== null;
  const pending =
    schedule.workspace_id === SWEEPS &&
    (await firstRow<RunRow>(
      tx,
      `UPDATE tickwork.runs SET forced = $2
       WHERE schedule_id = $1 AND closed_at IS NULL AND stage IN ${WAITING_STAGES} RETURNING *`,
      [schedule.id, forced],
    ));
  return (
    pending ||
    onlyRow<RunRow>(
      tx,
      `INSERT INTO tickwork.runs (id, schedule_id, due_at, trigger_number, stage, queued_at, forced, origin,
         workspace_id, handler, owner_type, owner_id, payload, policies)
       SELECT $2, id, $3, (SELECT coalesce(max(trigger_number), 0) + 1 FROM tickwork.runs WHERE schedule_id = $1 AND due_at = $3),
         'parked', $3, $4, 'trigger', workspace_id, handler, owner_type, owner_id, payload, policies
       FROM tickwork.schedules WHERE id = $1
       RETURNING *`,
      [schedule.id, newId(now), now, forced],
    )
  );
}

/** Queues the occurrences in a past range that have no run, or only a skipped one. Answers how many. */
export async function backfillRuns(
  tx: EntityManager,
  schedule: ScheduleRow,
  from: Date,
  to: Date,
  now: Date,
): Promise<number> {
  if (to < from) throw new InvalidInput('to', 'must not be before from');
  if (to > now) throw new InvalidInput('to', 'must not be in the future');
  if (schedule.pruned_through && from <= schedule.pruned_through) {
    const mark = schedule.pruned_through.toISOString();
    throw new Conflict(
      `The history through ${mark} has been removed, so what ran then is unknown. Backfill from after it`,
    );
  }
  // What is still undispatched will run by itself.
  const undispatched = schedule.superseded?.[0]?.next ?? schedule.next_run_at?.getTime() ?? Infinity;
  const series = seriesOf(schedule.timing);
  const occurrences: Date[] = [];
  let at = series.next(new Date(from.getTime() - 1));
  for (; at && at <= to && at.getTime() < undispatched; at = series.next(at)) {
    if (occurrences.push(at) > MAX_BACKFILL) {
      throw new InvalidInput('to', `makes a range of more than ${MAX_BACKFILL} occurrences: backfill it in parts`);
    }
    // A long range must not hold up the process.
    if (occurrences.length % 50 === 0) await new Promise(setImmediate);
  }
  if (at && occurrences.length > 0) await keepRestOfSkip(tx, schedule.id, occurrences, at);
  const queued = await rows(
    tx,
    `INSERT INTO tickwork.runs AS run (id, schedule_id, due_at, stage, queued_at, origin,
       workspace_id, handler, owner_type, owner_id, payload, policies)
     SELECT occurrence.id, s.id, occurrence.due_at, 'parked', $4, 'backfill',
       workspace_id, handler, owner_type, owner_id, payload, policies
     FROM tickwork.schedules s, unnest($2::uuid[], $3::timestamptz[]) AS occurrence (id, due_at) WHERE s.id = $1
     ON CONFLICT ON CONSTRAINT one_run_per_occurrence DO UPDATE
       SET stage = 'parked', origin = 'backfill', queued_at = $4, finished_at = NULL, closed_at = NULL, reason = NULL, skipped_until = NULL
       WHERE run.stage = 'skipped'
     RETURNING id`,
    [schedule.id, occurrences.map(newId), occurrences, now],
  );
  await wakeSchedules(tx, [schedule.id], now);
  return queued.length;
}

/** A backfill may take over a record that stands for many skipped occurrences. Those from `rest` on then get their own. */
async function keepRestOfSkip(tx: EntityManager, scheduleId: string, taken: Date[], rest: Date): Promise<void> {
  await rows(
    tx,
    `INSERT INTO tickwork.runs (id, schedule_id, due_at, stage, queued_at, finished_at, closed_at, origin,
       workspace_id, handler, owner_type, owner_id, payload, policies, reason, skipped_until)
     SELECT $4, schedule_id, $3, stage, queued_at, finished_at, closed_at, origin,
       workspace_id, handler, owner_type, owner_id, payload, policies, reason, skipped_until
     FROM tickwork.runs WHERE schedule_id = $1 AND due_at = ANY ($2) AND skipped_until > $3
     ON CONFLICT ON CONSTRAINT one_run_per_occurrence DO NOTHING`,
    [scheduleId, taken, rest, newId(rest)],
  );
}
