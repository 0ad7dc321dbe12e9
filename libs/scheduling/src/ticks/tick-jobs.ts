import { Injectable, type OnModuleInit } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Doors } from 'tickwork/tenancy';
import { Clock } from '#foundation';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { EngineSettings } from '../options.js';
import { TICK_JOB_METADATA, type TickJobDefinition, type TickWork } from './tick-job.js';
import { Ticker } from './ticker.js';

/** The tick jobs of a worker. Each goes its own pace, so a slow one holds up no other. */
@Injectable()
export class TickJobs implements OnModuleInit {
  private readonly tickers = new Map<string, Ticker>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly clock: Clock,
    private readonly settings: EngineSettings,
    private readonly doors: Doors,
    private readonly dispatcher: Dispatcher,
  ) {}

  onModuleInit(): void {
    for (const work of new Set(this.discovery.getProviders().map(({ instance }) => instance as TickWork | undefined))) {
      const job = work?.constructor && (Reflect.getMetadata(TICK_JOB_METADATA, work.constructor) as TickJobDefinition);
      if (!job) continue;
      if (this.tickers.has(job.name)) throw new Error(`Two tick jobs are named ${job.name}`);
      this.tickers.set(job.name, new Ticker(this.clock, this.settings, this.doors, this.dispatcher, { ...job, work }));
    }
  }

  wake(): void {
    for (const ticker of this.tickers.values()) ticker.wake();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.tickers.values()].map((ticker) => ticker.stop()));
  }

  /** One tick of each, on demand. Answers with the instants at which they expect more to be due. */
  tick(): Promise<(Date | null)[]> {
    return Promise.all([...this.tickers.values()].map((ticker) => ticker.tick()));
  }
}
