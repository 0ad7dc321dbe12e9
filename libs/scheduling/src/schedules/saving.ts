import type { EntityManager } from 'typeorm';
import { chunks, Conflict, InvalidInput, LATEST_INSTANT, newId } from '#foundation';
import type { HandlerDefinition } from '../handlers/run-handler.js';
import type { Draft } from './definition.js';
import { firstOccurrence, redefine, type Redefinition } from './redefinition.js';
import { insertSchedules, lockByIdentity, storeRedefinitions, type NewSchedule } from './saving.sql.js';
import { jitterOffset, type ScheduleRow } from './schedule.js';

const ROWS_PER_STATEMENT = 2000;

export type WhenItExists = 'change' | 'keep' | 'refuse';

/** Stores drafts of one handler, and answers with their rows in the same order. */
export async function save(
  tx: EntityManager,
  handler: HandlerDefinition,
  drafts: Draft[],
  whenItExists: WhenItExists,
  now: Date,
  { evenIfEnded = false } = {},
): Promise<ScheduleRow[]> {
  const wanted = drafts.map((draft) => toNewSchedule(draft, now));
  const ordered = inOrderOfIdentity(wanted);
  const saved = new Map<NewSchedule, ScheduleRow>();
  const existing: NewSchedule[] = [];
  const unsaved = (): NewSchedule[] => ordered.filter((schedule) => !saved.has(schedule));

  const findExisting = async (schedules: NewSchedule[]): Promise<void> => {
    for (const chunk of chunks(schedules, ROWS_PER_STATEMENT)) {
      for (const row of await lockByIdentity(tx, handler.names, chunk)) {
        if (whenItExists === 'refuse') throw new Conflict('This schedule exists already', { scheduleId: row.id });
        saved.set(chunk[row.position] as NewSchedule, row);
        existing.push(chunk[row.position] as NewSchedule);
      }
    }
  };

  // The unique key cannot see a former name, and a timing that has ended is good only for a schedule that exists.
  await findExisting(handler.names.length > 1 ? ordered : ordered.filter((schedule) => !schedule.next_run_at));
  // It goes round again only if a schedule is removed between the insert that meets it and the look-up.
  for (let missing = unsaved(); missing.length > 0; missing = unsaved()) {
    const ended = missing.find((schedule) => !schedule.next_run_at);
    if (ended && !evenIfEnded)
      throw new InvalidInput('timing', `never occurs at or after ${(ended.from ?? now).toISOString()}`);
    for (const chunk of chunks(missing, ROWS_PER_STATEMENT)) {
      const inserted = new Map(
        (await insertSchedules(tx, handler.name, chunk, now)).map((row) => [row.id, row.workspace_id]),
      );
      for (const schedule of chunk) {
        const workspaceId = inserted.get(schedule.id);
        if (workspaceId !== undefined) saved.set(schedule, toNewRow(schedule, handler.name, workspaceId, now));
      }
    }
    await findExisting(unsaved());
  }

  const changes: Redefinition[] = [];
  for (const schedule of whenItExists === 'change' ? existing : []) {
    const change = redefine(saved.get(schedule) as ScheduleRow, schedule, now);
    if (!change) continue;
    changes.push(change);
    saved.set(schedule, change.row);
  }
  for (const chunk of chunks(changes, ROWS_PER_STATEMENT)) await storeRedefinitions(tx, chunk, now);
  return wanted.map((schedule) => saved.get(schedule) as ScheduleRow);
}

function toNewSchedule(draft: Draft, now: Date): NewSchedule {
  const id = newId(now);
  const next = firstOccurrence(draft.timing, draft.from ?? now);
  const offset = jitterOffset({ id, jitter_ms: draft.jitter_ms });
  return {
    ...draft,
    id,
    next_run_at: next,
    wake_at: next && new Date(Math.max(Math.min(next.getTime() + offset, LATEST_INSTANT), now.getTime())),
  };
}

/** One order for everybody, so that two bulk puts do not deadlock. */
function inOrderOfIdentity(schedules: NewSchedule[]): NewSchedule[] {
  if (schedules.length === 1) return schedules;
  const byIdentity = new Map<string, NewSchedule>();
  for (const [index, schedule] of schedules.entries()) {
    const identity = [schedule.workspace_id, schedule.owner_type, schedule.owner_id, schedule.key].join('\0');
    if (byIdentity.has(identity))
      throw new InvalidInput(`${index}.owner`, 'and key repeat those of an earlier schedule');
    byIdentity.set(identity, schedule);
  }
  return [...byIdentity.keys()].sort().map((identity) => byIdentity.get(identity) as NewSchedule);
}

function toNewRow(schedule: NewSchedule, handler: string, workspaceId: string, now: Date): ScheduleRow {
  return {
    id: schedule.id,
    workspace_id: workspaceId,
    owner_type: schedule.owner_type,
    owner_id: schedule.owner_id,
    handler,
    key: schedule.key,
    timing: schedule.timing,
    payload: schedule.payload,
    policies: schedule.policies,
    run_limit: schedule.run_limit,
    jitter_ms: schedule.jitter_ms,
    next_run_at: schedule.next_run_at,
    superseded: null,
    last_due_at: null,
    runs_made: 0,
    failed_run_ids: null,
    paused_at: null,
    pause_cause: null,
    pause_reason: null,
    resumed_at: null,
    pruned_through: null,
    created_at: now,
    updated_at: now,
  };
}
