import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { SchedulerRegistry } from '@nestjs/schedule';
import type { Worker } from 'bullmq';
import { Clock, describeError } from '#foundation';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Gates } from '../dispatch/gates.js';
import { Executor } from '../execution/executor.js';
import { HEARTBEAT_INTERVAL, Leases } from '../execution/leases.js';
import { Recovery } from '../execution/recovery.js';
import { ANNOUNCE_INTERVAL, Declarations } from '../handlers/declarations.js';
import { EngineSettings } from '../options.js';
import { TickJobs } from '../ticks/tick-jobs.js';
import { DispatchProcessor, RunsProcessor, SweepsProcessor } from './processors.js';
import { Queues } from './queues.js';

const TICK = 'tickwork-tick';

/** Starts a worker's timers and processors, and stops them in the order that loses nothing. */
@Injectable()
export class LiveWorker implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger('Worker');
  private readonly stopLoops: (() => Promise<void>)[] = [];
  private stopHeartbeat?: () => Promise<void>;

  constructor(
    private readonly settings: EngineSettings,
    private readonly clock: Clock,
    private readonly scheduler: SchedulerRegistry,
    private readonly queues: Queues,
    private readonly declarations: Declarations,
    private readonly dispatcher: Dispatcher,
    private readonly gates: Gates,
    private readonly tickJobs: TickJobs,
    private readonly executor: Executor,
    private readonly leases: Leases,
    private readonly recovery: Recovery,
    private readonly dispatchProcessor: DispatchProcessor,
    private readonly runsProcessor: RunsProcessor,
    private readonly sweepsProcessor: SweepsProcessor,
  ) {}

  private get workers(): Worker[] {
    return [this.dispatchProcessor.worker, this.runsProcessor.worker, this.sweepsProcessor.worker];
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.leases.connect();
    await this.declarations.start();
    this.stopHeartbeat = this.repeat('Heartbeat', HEARTBEAT_INTERVAL, () => this.leases.heartbeat());
    this.stopLoops.push(
      this.repeat('Recovery', HEARTBEAT_INTERVAL / 2, () => this.recovery.recoverExpired()),
      this.repeat('Reconciling declarations', ANNOUNCE_INTERVAL, () => this.declarations.reconcile()),
    );
    for (const worker of this.workers) worker.run().catch(this.queues.complain);
    this.scheduler.addInterval(TICK, setInterval(this.tick, this.settings.tick));
    this.tick();
  }

  async onModuleDestroy(): Promise<void> {
    if (this.scheduler.doesExist('interval', TICK)) this.scheduler.deleteInterval(TICK);
    const chores = [this.dispatcher, this.gates, this.tickJobs];
    await Promise.all([...chores.map((chore) => chore.stop()), ...this.workers.map((worker) => worker.pause(true))]);
    await Promise.all([this.executor.drain(), ...this.stopLoops.map((stop) => stop())]);
    await this.stopHeartbeat?.();
    await this.leases.disconnect();
    const force = !(await this.queues.isReachable());
    await Promise.all(this.workers.map((worker) => worker.close(force)));
  }

  private readonly tick = (): void => {
    // The machine's time only names the tick: a wrong one costs a spare look at what is due.
    this.queues.enqueueTick(Math.floor(Date.now() / this.settings.tick)).catch(this.queues.complain);
    this.gates.wake();
    this.tickJobs.wake();
  };

  private repeat(name: string, ms: number, task: () => Promise<unknown>): () => Promise<void> {
    let lastError: string | undefined;
    return this.clock.repeat(ms, async () => {
      const error = await task().then(() => undefined, describeError);
      if (error && error !== lastError) this.logger.warn(`${name} failed, and will be tried again: ${error}`);
      lastError = error;
    });
  }
}
