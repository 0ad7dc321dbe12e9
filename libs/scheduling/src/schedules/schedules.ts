import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, InvalidInput, pageById, refuseUnknown, toInstant, type Page } from '#foundation';
import { oneOf, shortText } from '../checks.js';
import type { Handler, HandlerClass, Owner, PayloadOf } from '../handlers/handler.js';
import { HandlerRegistry } from '../handlers/handler-registry.js';
import { toRunRecord, type RunRecord } from '../runs/run-record.js';
import { CHANGEABLE, checkKey, checkOwner, checkScope, INPUT_FIELDS, toDraft } from './definition.js';
import { backfillRuns, triggerRun } from './extra-runs.js';
import { pauseSchedules, removeSchedules, resumeSchedule } from './lifecycle.js';
import { findOutstanding, type Outstanding } from './outstanding.js';
import { redefine } from './redefinition.js';
import { save, type WhenItExists } from './saving.js';
import { storeRedefinitions } from './saving.sql.js';
import { SCHEDULE_STATES, toSchedule } from './schedule.js';
import type { Schedule, ScheduleChange, ScheduleFilter, ScheduleIdentity, ScheduleInput } from './schedule.js';
import { listSchedules, lockSchedule, readSchedule, schedulesOfOwner } from './schedules.sql.js';

const MAX_BULK = 100_000;

type Named<Instance> = HandlerClass<Instance> | string;
type InputFor<Instance> = ScheduleInput<Handler extends Instance ? unknown : PayloadOf<Instance>>;

/** Every method works in the caller's transaction, and so in its workspace. None of them needs Redis. */
@Injectable()
export class Schedules {
  constructor(
    private readonly registry: HandlerRegistry,
    private readonly clock: Clock,
  ) {}

  /** Creates the schedule, or gives it this definition. The same definition again changes nothing. It never resumes. */
  async put<H extends Handler>(tx: EntityManager, handler: Named<H>, input: NoInfer<InputFor<H>>): Promise<Schedule> {
    return this.saveOne(tx, handler, input, 'change');
  }

  /** Like `put`, but refuses a schedule that exists. */
  async create<H extends Handler>(
    tx: EntityManager,
    handler: Named<H>,
    input: NoInfer<InputFor<H>>,
  ): Promise<Schedule> {
    return this.saveOne(tx, handler, input, 'refuse');
  }

  async putMany<H extends Handler>(
    tx: EntityManager,
    handler: Named<H>,
    inputs: NoInfer<InputFor<H>>[],
  ): Promise<Schedule[]> {
    if (!Array.isArray(inputs)) throw new InvalidInput('schedules', 'must be an array');
    if (inputs.length > MAX_BULK) throw new InvalidInput('schedules', `must be at most ${MAX_BULK} in one call`);
    const definition = this.registry.resolve(handler);
    const drafts = inputs.map((input, index) => {
      try {
        return toDraft(definition, input);
      } catch (error) {
        const first = error instanceof InvalidInput && error.errors[0];
        throw first ? new InvalidInput(`${index}.${first.field}`, first.message) : error;
      }
    });
    return (await save(tx, definition, drafts, 'change', this.clock.now())).map(toSchedule);
  }

  /** Changes the fields that are given, and keeps the rest. */
  async change(tx: EntityManager, id: string, change: ScheduleChange): Promise<Schedule> {
    refuseUnknown(change, CHANGEABLE, '');
    const old = await lockSchedule(tx, id);
    const draft = toDraft(this.registry.resolve(old.handler), {
      ...{ owner: { type: old.owner_type, id: old.owner_id }, timing: old.timing, payload: old.payload },
      ...{ limit: old.run_limit, jitter: old.jitter_ms, ...old.policies },
      ...Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined)),
    });
    const now = this.clock.now();
    const redefinition = redefine(old, draft, now);
    if (redefinition) await storeRedefinitions(tx, [redefinition], now);
    return toSchedule(redefinition?.row ?? old);
  }

  async get(tx: EntityManager, id: string): Promise<Schedule> {
    return toSchedule(await readSchedule(tx, id));
  }

  async find(tx: EntityManager, handler: HandlerClass | string, identity: ScheduleIdentity): Promise<Schedule | null> {
    refuseUnknown(identity, INPUT_FIELDS, '');
    const { owner, key } = identity;
    const [row] = await schedulesOfOwner(tx, checkOwner(owner), this.registry.namesOf(handler), checkKey(key));
    return row ? toSchedule(row) : null;
  }

  async list(tx: EntityManager, filter: ScheduleFilter = {}): Promise<Page<Schedule>> {
    refuseUnknown(filter, ['workspaceId', 'owner', 'handler', 'state', 'limit', 'cursor'], '');
    if (filter.state !== undefined) oneOf(filter.state, 'state', SCHEDULE_STATES);
    checkScope(filter);
    const handlerNames = this.registry.namesOf(filter.handler);
    return pageById(filter, async (afterId, count) =>
      (await listSchedules(tx, { ...filter, handlerNames }, afterId, count)).map(toSchedule),
    );
  }

  /** Cancels its runs that have not started. Its history stays. */
  async remove(tx: EntityManager, id: string): Promise<void> {
    await removeSchedules(tx, [(await lockSchedule(tx, id)).id], this.clock.now());
  }

  /** Removes all of an owner's schedules, or those of one handler or key. Answers how many. */
  async removeByOwner(
    tx: EntityManager,
    owner: Owner,
    only: { handler?: HandlerClass | string; key?: string } = {},
  ): Promise<number> {
    refuseUnknown(only, ['handler', 'key'], '');
    const key = only.key === undefined ? null : checkKey(only.key);
    const found = await schedulesOfOwner(tx, checkOwner(owner), this.registry.namesOf(only.handler), key);
    return removeSchedules(
      tx,
      found.map(({ id }) => id),
      this.clock.now(),
    );
  }

  /** Holds its occurrences and its waiting runs. An attempt that is going finishes. */
  async pause(tx: EntityManager, id: string, reason?: string): Promise<Schedule> {
    const stated = reason === undefined ? null : shortText(reason, 'reason', 1000);
    await pauseSchedules(
      tx,
      [{ schedule: await lockSchedule(tx, id), cause: 'manual', reason: stated }],
      this.clock.now(),
    );
    return this.get(tx, id);
  }

  /** Releases the held runs, retries the failures that caused the pause, and catches up as the policy says. */
  async resume(tx: EntityManager, id: string): Promise<Schedule> {
    const schedule = await lockSchedule(tx, id);
    if (schedule.paused_at) await resumeSchedule(tx, schedule, this.clock.now());
    return this.get(tx, id);
  }

  /** One more run, due now, that moves no occurrence. It goes even during a pause. */
  async trigger(tx: EntityManager, id: string): Promise<RunRecord> {
    return toRunRecord(await triggerRun(tx, await lockSchedule(tx, id), this.clock.now()));
  }

  /** Queues the occurrences from `from` through `to` that never ran. */
  async backfill(
    tx: EntityManager,
    id: string,
    range: { from: Date | string; to: Date | string },
  ): Promise<{ queued: number }> {
    refuseUnknown(range, ['from', 'to'], '');
    const [from, to] = [toInstant(range.from, 'from'), toInstant(range.to, 'to')];
    return { queued: await backfillRuns(tx, await lockSchedule(tx, id), from, to, this.clock.now()) };
  }

  /** What is due before an instant and not yet done. */
  async outstanding(
    tx: EntityManager,
    query: { before: Date | string; handlers?: (HandlerClass | string)[]; owner?: Owner },
  ): Promise<Outstanding> {
    refuseUnknown(query, ['before', 'handlers', 'owner'], '');
    if (query.handlers !== undefined && !Array.isArray(query.handlers))
      throw new InvalidInput('handlers', 'must be an array');
    const names = query.handlers?.flatMap((handler) => this.registry.namesOf(handler) ?? []) ?? null;
    return findOutstanding(tx, toInstant(query.before, 'before'), names, query.owner && checkOwner(query.owner));
  }

  private async saveOne(
    tx: EntityManager,
    handler: Named<Handler>,
    input: ScheduleInput,
    whenItExists: WhenItExists,
  ): Promise<Schedule> {
    const definition = this.registry.resolve(handler);
    const saved = await save(tx, definition, [toDraft(definition, input)], whenItExists, this.clock.now());
    return saved.map(toSchedule)[0] as Schedule;
  }
}
