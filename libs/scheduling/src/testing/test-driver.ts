import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { InvalidInput, onlyRow, refuseUnknown, toInstant, type Duration } from '#foundation';
import { oneOf } from '../checks.js';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Gates } from '../dispatch/gates.js';
import { Executor } from '../execution/executor.js';
import { Leases } from '../execution/leases.js';
import { Recovery } from '../execution/recovery.js';
import { Declarations } from '../handlers/declarations.js';
import { Watchdog } from '../notices/watchdog.js';
import { RunEvents } from '../runs/run-events.js';
import { toRunRecord, type RunRecord } from '../runs/run-record.js';
import { readRuns } from '../runs/runs.sql.js';
import { SWEEPS } from '../scopes.js';
import { TickJobs } from '../ticks/tick-jobs.js';
import { MemoryTransport } from './memory-transport.js';
import { TestClock } from './test-clock.js';

const BUILT_IN = 'sweep:tickwork.';
const MAX_ATTEMPTS_AT_ONE_INSTANT = 2000;

export interface AdvanceOptions {
  /**
   * `every` stops at each occurrence of each sweep. `latest` runs a sweep only where something else stops
   * the clock, and at the end, which keeps a year with an every-minute sweep quick.
   */
  sweeps?: 'every' | 'latest';
}

/** Does on demand, with the real dispatcher and executor, what a worker's timers would do. */
@Injectable()
export class TestDriver implements OnApplicationBootstrap, OnModuleDestroy {
  constructor(
    readonly clock: TestClock,
    private readonly doors: Doors,
    private readonly transport: MemoryTransport,
    private readonly declarations: Declarations,
    private readonly dispatcher: Dispatcher,
    private readonly gates: Gates,
    private readonly tickJobs: TickJobs,
    private readonly executor: Executor,
    private readonly leases: Leases,
    private readonly recovery: Recovery,
    private readonly watchdog: Watchdog,
    private readonly events: RunEvents,
  ) {}

  onApplicationBootstrap(): Promise<void> {
    return this.declarations.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.executor.drain();
  }

  /** Runs all that is due now. After `clock.advance`, that is a worker coming back from an outage. */
  runDue(): Promise<RunRecord[]> {
    return this.advance(0);
  }

  advance(by: Duration, options?: AdvanceOptions): Promise<RunRecord[]> {
    return this.advanceTo(this.clock.plus(by), options);
  }

  /** Moves the clock from each due instant to the next. Answers with the runs that it attempted or skipped, in that order. */
  async advanceTo(to: Date | string, options: AdvanceOptions = {}): Promise<RunRecord[]> {
    refuseUnknown(options, ['sweeps'], 'options');
    oneOf(options.sweeps ?? 'every', 'options.sweeps', ['every', 'latest']);
    const target = toInstant(to, 'to');
    if (target < this.clock.now()) throw new InvalidInput('to', 'must not be in the past');
    const seen = new Map<string, RunRecord>();
    await this.recovery.recoverExpired();
    for (;;) {
      const expected = await this.workThroughNow(seen);
      if (this.clock.now() >= target) break;
      const stops = [await this.nextWake(options), ...expected, target].filter(
        (at): at is Date => at !== null && at > this.clock.now(),
      );
      this.clock.set(new Date(Math.min(...stops.map(Number))));
    }
    await this.declarations.reconcile();
    await this.leases.heartbeat();
    await this.watchdog.check();
    return [...seen.values()];
  }

  private async workThroughNow(seen: Map<string, RunRecord>): Promise<(Date | null)[]> {
    const attempts = new Map<string, number>();
    let touched: string[] = [];
    const unsubscribe = this.events.subscribe(({ runId, handler }) => {
      if (!handler.startsWith(BUILT_IN)) touched.push(runId);
    });
    try {
      for (;;) {
        const ticksDueAt = await this.tickJobs.tick();
        const gateOpensAt = await this.gates.round();
        await this.dispatcher.round();
        const messages = this.transport.takeAll();
        await Promise.all(messages.map((message) => this.executor.accept(message)));
        await this.executor.idle();
        if (touched.length > 0) await this.record(touched, seen, attempts);
        touched = [];
        if (messages.length === 0) return [gateOpensAt, ...ticksDueAt];
      }
    } finally {
      unsubscribe();
    }
  }

  private async record(ids: string[], seen: Map<string, RunRecord>, attempts: Map<string, number>): Promise<void> {
    const runs = await this.doors.system((tx) => readRuns(tx, ids));
    const position = new Map(ids.map((id, index) => [id, index]));
    runs.sort((a, b) => Number(a.due_at) - Number(b.due_at) || Number(position.get(a.id)) - Number(position.get(b.id)));
    for (const run of runs) {
      seen.set(run.id, toRunRecord(run));
      attempts.set(run.id, (attempts.get(run.id) ?? 0) + 1);
      if (Number(attempts.get(run.id)) > MAX_ATTEMPTS_AT_ONE_INSTANT) {
        throw new Error(`A run of ${run.handler} goes again and again while no time passes: ${run.reason}`);
      }
    }
  }

  /** The library's own housekeeping never stops the clock. */
  private async nextWake({ sweeps = 'every' }: AdvanceOptions): Promise<Date | null> {
    const soonest = (table: string): string =>
      `(SELECT min(wake_at) FROM tickwork.${table}
        WHERE wake_at > $1 AND (workspace_id <> '${SWEEPS}' OR ($2 AND NOT starts_with(handler, '${BUILT_IN}'))))`;
    const sql = `SELECT least(${soonest('schedules')}, ${soonest('runs')}) AS at`;
    return (
      await this.doors.system((tx) => onlyRow<{ at: Date | null }>(tx, sql, [this.clock.now(), sweeps === 'every']))
    ).at;
  }
}
