import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, pageById, refuseUnknown, requireId, type Page, type PageRequest } from '#foundation';
import { oneOf, shortText } from '../checks.js';
import { Declarations } from '../handlers/declarations.js';
import { toRunRecord } from '../runs/run-record.js';
import { Runs, type RunFilter } from '../runs/runs.js';
import { triggerRun } from '../schedules/extra-runs.js';
import type { SweepDefinition } from './definition.js';
import { listQuarantined, releaseQuarantined } from './records/quarantine.sql.js';
import {
  toSweepRun,
  type QuarantinedRecord,
  type QuarantineFilter,
  type SweepPreview,
  type SweepRun,
  type SweepStatus,
} from './reports.js';
import { SweepRegistry } from './sweep-registry.js';
import { SweepRunner } from './sweep-runner.js';
import { lastStartedRun, scheduleOfSweep } from './sweeps.sql.js';

export type SweepHistoryFilter = Pick<RunFilter, 'state' | 'limit' | 'cursor'>;

/** What an operator does with sweeps. Each `tx` is behind the system door. */
@Injectable()
export class Sweeps {
  constructor(
    private readonly registry: SweepRegistry,
    private readonly runner: SweepRunner,
    private readonly declarations: Declarations,
    private readonly runs: Runs,
    private readonly clock: Clock,
  ) {}

  async list(tx: EntityManager): Promise<SweepStatus[]> {
    const statuses: SweepStatus[] = [];
    for (const { name } of this.registry.all()) statuses.push(await this.get(tx, name));
    return statuses;
  }

  async get(tx: EntityManager, name: string): Promise<SweepStatus> {
    const { timing, passes, slot, handlerName } = this.registry.get(name);
    const schedule = await scheduleOfSweep(tx, handlerName);
    const lastRun = schedule && (await lastStartedRun(tx, schedule.id));
    return {
      name,
      timing,
      passes: passes.map((pass) => pass.name),
      slot,
      scheduleId: schedule?.id ?? null,
      paused: Boolean(schedule?.paused_at),
      nextRunAt: schedule?.next_run_at ?? null,
      lastRun: lastRun ? toSweepRun(toRunRecord(lastRun)) : null,
    };
  }

  /** Queues a run, or joins the one that is pending. */
  async runNow(tx: EntityManager, name: string): Promise<SweepRun> {
    const schedule = await this.declarations.ensure(tx, this.registry.handlerOf(name));
    return toSweepRun(toRunRecord(await triggerRun(tx, schedule, this.clock.now())));
  }

  /** Newest first. */
  async history(tx: EntityManager, name: string, filter: SweepHistoryFilter = {}): Promise<Page<SweepRun>> {
    refuseUnknown(filter, ['state', 'limit', 'cursor'], '');
    const schedule = await scheduleOfSweep(tx, this.registry.get(name).handlerName);
    if (!schedule) return { data: [], nextCursor: null };
    const page = await this.runs.list(tx, { ...filter, scheduleId: schedule.id, order: 'newest' });
    return { ...page, data: page.data.map(toSweepRun) };
  }

  /** What a run would touch now. It goes through other doors, so call it outside any transaction. */
  async dryRun(name: string): Promise<SweepPreview> {
    return this.runner.preview(this.registry.get(name));
  }

  async quarantined(
    tx: EntityManager,
    name: string,
    { limit, cursor, ...filter }: QuarantineFilter & PageRequest = {},
  ): Promise<Page<QuarantinedRecord>> {
    checkFilter(this.registry.get(name), filter);
    return pageById({ limit, cursor }, (afterId, count) => listQuarantined(tx, name, filter, afterId, count));
  }

  /** Gives the quarantined records that match their attempts back, from the next run on. Answers how many. */
  async release(tx: EntityManager, name: string, filter: QuarantineFilter = {}): Promise<number> {
    checkFilter(this.registry.get(name), filter);
    return releaseQuarantined(tx, name, filter);
  }
}

function checkFilter(sweep: SweepDefinition, filter: QuarantineFilter): void {
  refuseUnknown(filter, ['id', 'pass', 'workspaceId', 'recordId'], '');
  const passNames = sweep.passes.map(({ name }) => name);
  if (filter.id !== undefined) requireId('quarantined record', filter.id);
  if (filter.pass !== undefined) oneOf(filter.pass, 'pass', passNames);
  if (filter.workspaceId !== undefined) shortText(filter.workspaceId, 'workspaceId');
  if (filter.recordId !== undefined) shortText(filter.recordId, 'recordId', 2000);
}
