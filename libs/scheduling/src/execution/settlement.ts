import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { HandlerRegistry } from '../handlers/handler-registry.js';
import { placeHold, readHolds } from '../handlers/holds.js';
import { PolicyBook } from '../handlers/policy-book.js';
import { raiseCauses, type Cause } from '../notices/causes.js';
import type { RunEvent } from '../runs/run-events.js';
import { stateOf, type RunRow } from '../runs/run-record.js';
import { RUN_FAILED } from '../runs/runs.sql.js';
import { pauseSchedules, type Pause } from '../schedules/lifecycle.js';
import { SWEEPS, SYSTEM, toWorkspaceId } from '../scopes.js';
import { holdRateLimit } from './admission.sql.js';
import type { Ending } from './ending.js';
import type { Held } from './fence.js';
import { stillHeld } from './leases.sql.js';
import {
  existingSchedules,
  lockFreeRuns,
  lockFreeSchedules,
  storeVerdicts,
  updateSchedules,
  type SettlingSchedule,
} from './settle.sql.js';
import { judge, type Verdict } from './verdict.js';

const FAILURES_REMEMBERED = 100;

export interface Ended extends Held {
  schedule_id: string;
  ending: Ending;
}

interface Locked {
  run: RunRow;
  ending: Ending;
  /** Missing if it has been removed. */
  schedule?: SettlingSchedule;
}

/** Records attempts that did not succeed, with the retries, pauses and notices that follow, in one transaction. */
@Injectable()
export class Settlement {
  constructor(
    private readonly registry: HandlerRegistry,
    private readonly policyBook: PolicyBook,
  ) {}

  /** Runs that have left their lease are ignored. `busy` are locked by someone else, and must be settled later. */
  async settle(tx: EntityManager, ended: Ended[], now: Date): Promise<{ busy: Set<Ended>; events: RunEvent[] }> {
    const { locked, busy } = await lock(tx, ended);
    const isHeld = await this.applyHolds(tx, locked, now);
    const policiesOf = await this.policyBook.read(
      tx,
      locked.map(({ run }) => run),
    );
    const verdicts = [];
    const events: RunEvent[] = [];
    const causes: Cause[] = [];
    const changed = new Set<SettlingSchedule>();
    const pauses = new Map<string, Pause>();

    for (const { run, ending, schedule } of locked) {
      const policies = policiesOf(run);
      const verdict = place(judge(run, ending, policies, isHeld(run.handler), now), run, schedule);
      const isSweep = run.workspace_id === SWEEPS;
      const failed = verdict.stage === 'failed';
      const waits = verdict.stage === 'timed' || verdict.stage === 'parked';
      // A sweep's next run does whatever this one left, so its failure is not outstanding.
      verdicts.push({ ...verdict, closed: failed ? isSweep : !waits });
      if (verdict.outcome || !waits) events.push(toEvent(run, verdict, now));
      // A sweep that gives up on purpose has raised its passes' own causes.
      if (failed && !(isSweep && ending.kind === 'failed' && ending.final)) causes.push(failureCause(run, verdict));
      if (!schedule) continue;
      if (verdict.stage !== 'timed') changed.add(schedule);
      if (verdict.pausesAsInvalid)
        pauses.set(schedule.id, { schedule, cause: 'invalid', reason: `Its ${verdict.reason}` });
      if (failed && !isSweep) {
        const streak = [...new Set([...(schedule.failed_run_ids ?? []), run.id])].slice(-FAILURES_REMEMBERED);
        schedule.failed_run_ids = streak;
        if (streak.length >= (policies.pauseAfter ?? Infinity)) {
          pauses.set(schedule.id, {
            schedule,
            cause: 'failures',
            reason: `${streak.length} runs in a row failed, the last with: ${verdict.reason}`,
          });
        }
      }
    }

    await storeVerdicts(tx, verdicts, now);
    await updateSchedules(tx, [...changed], now);
    await pauseSchedules(tx, [...pauses.values()], now);
    await raiseCauses(tx, causes, now);
    return { busy, events };
  }

  /** Places the holds that these endings call for, and answers which handlers are held. */
  private async applyHolds(tx: EntityManager, locked: Locked[], now: Date): Promise<(name: string) => boolean> {
    const namesOf = (name: string): string[] => this.registry.namesOf(name) ?? [];
    for (const { run, ending } of locked) {
      const handler = this.registry.find(run.handler);
      if (handler && ending.kind === 'failed' && ending.tripsBreaker)
        await placeHold(tx, handler.name, ending.tripsBreaker, 'breaker', now);
      if (handler?.rateLimit && ending.kind === 'snoozed' && ending.holdsRateLimit)
        await holdRateLimit(tx, handler.rateLimit.name, ending.until);
    }
    const holds = await readHolds(tx, [...new Set(locked.flatMap(({ run }) => namesOf(run.handler)))]);
    return (name) => holds.some(({ handler }) => namesOf(name).includes(handler));
  }
}

async function lock(tx: EntityManager, ended: Ended[]): Promise<{ locked: Locked[]; busy: Set<Ended> }> {
  const scheduleIds = ended.map(({ schedule_id }) => schedule_id);
  const schedules = new Map((await lockFreeSchedules(tx, scheduleIds)).map((schedule) => [schedule.id, schedule]));
  const busySchedules = await existingSchedules(
    tx,
    scheduleIds.filter((id) => !schedules.has(id)),
  );
  const free = ended.filter(({ schedule_id }) => !busySchedules.has(schedule_id));
  const runs = new Map(
    (
      await lockFreeRuns(
        tx,
        free.map(({ id }) => id),
      )
    ).map((run) => [run.id, run]),
  );
  const unlocked = ended.filter(({ id }) => !runs.has(id));
  const locked = free.flatMap(({ id, lease_id, schedule_id, ending }) => {
    const run = runs.get(id);
    return run?.lease_id === lease_id ? [{ run, ending, schedule: schedules.get(schedule_id) }] : [];
  });
  return { locked, busy: new Set(unlocked.length > 0 ? await stillHeld(tx, unlocked) : []) };
}

/** A run that would go again must heed what happened to its schedule while it was running. */
function place(verdict: Verdict, run: RunRow, schedule: SettlingSchedule | undefined): Verdict {
  if (verdict.stage !== 'timed') return verdict;
  if (!schedule && verdict.pausesAsInvalid) return { ...verdict, stage: 'failed' };
  if (run.forced) return verdict;
  if (!schedule) return { ...verdict, stage: 'cancelled', reason: 'Its schedule was removed' };
  return schedule.paused_at ? { ...verdict, stage: 'parked' } : verdict;
}

function failureCause(run: RunRow, { reason }: Verdict): Cause {
  if (run.workspace_id === SWEEPS) {
    return {
      kind: 'sweep-failed',
      subject: run.handler,
      workspaceId: SYSTEM,
      message: `${run.handler} failed: ${reason}`,
    };
  }
  const message = `Run ${run.id} of ${run.handler}, due ${run.due_at.toISOString()}, failed: ${reason}. Retry or dismiss it.`;
  return { kind: RUN_FAILED, subject: run.handler, workspaceId: run.workspace_id, ref: run.id, message };
}

function toEvent(run: RunRow, { outcome, stage }: Verdict, now: Date): RunEvent {
  return {
    runId: run.id,
    scheduleId: run.schedule_id,
    workspaceId: toWorkspaceId(run.workspace_id),
    handler: run.handler,
    outcome: outcome ?? (stage as RunEvent['outcome']),
    state: stateOf(stage),
    first: outcome !== undefined && run.ended_attempts === null,
    dueAt: run.due_at,
    startedAt: outcome ? run.started_at : null,
    finishedAt: now,
  };
}
