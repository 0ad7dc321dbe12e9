import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, isId, pageById, refuseUnknown, type Page, type PageRequest } from '#foundation';
import { oneOf, shortText } from '../checks.js';
import { HandlerRegistry } from '../handlers/handler-registry.js';
import { checkScope } from '../schedules/definition.js';
import type { OwnerFilter } from '../schedules/schedule.js';
import { RUN_STATES, stateOf, toRunRecord, type RunRecord, type RunState } from './run-record.js';
import {
  cancelRun,
  dismissRun,
  listRuns,
  lockIfRunning,
  readRun,
  requeueFailures,
  wakeScheduleOfRun,
} from './runs.sql.js';
import { forgetStepsFrom, readSteps, type StepRecord } from './steps.sql.js';

export interface RunFilter extends OwnerFilter, PageRequest {
  workspaceId?: string;
  scheduleId?: string;
  state?: RunState;
  /** By due time. Default `oldest`. */
  order?: 'oldest' | 'newest';
}

/** The run history, in the caller's transaction. */
@Injectable()
export class Runs {
  constructor(
    private readonly registry: HandlerRegistry,
    private readonly clock: Clock,
  ) {}

  async get(tx: EntityManager, id: string): Promise<RunRecord> {
    return toRunRecord(await readRun(tx, id));
  }

  async steps(tx: EntityManager, id: string): Promise<StepRecord[]> {
    return readSteps(tx, (await readRun(tx, id)).id);
  }

  async list(tx: EntityManager, filter: RunFilter = {}): Promise<Page<RunRecord>> {
    refuseUnknown(filter, ['workspaceId', 'scheduleId', 'owner', 'handler', 'state', 'order', 'limit', 'cursor'], '');
    if (filter.state !== undefined) oneOf(filter.state, 'state', RUN_STATES);
    if (filter.order !== undefined) oneOf(filter.order, 'order', ['oldest', 'newest']);
    if (filter.scheduleId !== undefined && !isId(filter.scheduleId))
      throw new InvalidInput('scheduleId', 'must be a UUID');
    checkScope(filter);
    const handlerNames = this.registry.namesOf(filter.handler);
    return pageById(filter, async (afterId, count) =>
      (await listRuns(tx, { ...filter, handlerNames }, afterId, count)).map(toRunRecord),
    );
  }

  /** An attempt that is going can no longer commit, and its signal aborts within a heartbeat. */
  async cancel(tx: EntityManager, id: string): Promise<RunRecord> {
    await this.lock(tx, id, 'cancelled', ['queued', 'running']);
    await cancelRun(tx, id, this.clock.now());
    return this.get(tx, id);
  }

  /** Queues a failed run with fresh attempts, even during a pause. `fromStep` redoes that step and those after it. */
  async retry(tx: EntityManager, id: string, options: { fromStep?: string } = {}): Promise<RunRecord> {
    refuseUnknown(options, ['fromStep'], '');
    const schedule = await this.lock(tx, id, 'retried', ['failed']);
    if (options.fromStep !== undefined && !(await forgetStepsFrom(tx, id, shortText(options.fromStep, 'fromStep')))) {
      throw new InvalidInput('fromStep', 'is not a step of this run');
    }
    const stage = schedule ? 'parked' : 'timed';
    await requeueFailures(tx, [id], { stage, forced: schedule?.paused ?? true, dismissedToo: true }, this.clock.now());
    return this.get(tx, id);
  }

  /** Accepts a failure: it is no longer outstanding, blocks nothing, and leaves its notice. */
  async dismiss(tx: EntityManager, id: string): Promise<RunRecord> {
    await this.lock(tx, id, 'dismissed', ['failed']);
    await dismissRun(tx, id, this.clock.now());
    return this.get(tx, id);
  }

  private async lock(
    tx: EntityManager,
    id: string,
    action: string,
    from: RunState[],
  ): Promise<{ paused: boolean } | undefined> {
    await lockIfRunning(tx, id);
    const schedule = await wakeScheduleOfRun(tx, id, this.clock.now());
    const state = stateOf((await readRun(tx, id, 'FOR NO KEY UPDATE')).stage);
    if (!from.includes(state))
      throw new Conflict(`Only a ${from.join(' or ')} run can be ${action}, and this one is ${state}`);
    return schedule;
  }
}
