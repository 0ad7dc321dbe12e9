import { BullModule } from '@nestjs/bullmq';
import { Module, type DynamicModule, type FactoryProvider, type ModuleMetadata } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { SchedulerRegistry } from '@nestjs/schedule';
import { DoorsModule } from 'tickwork/tenancy';
import type { Clock } from '#foundation';
import { DeploymentRecord } from './deployment.js';
import { commonProviders, services, workerProviders } from './engine-providers.js';
import { EngineSettings, type SchedulingOptions } from './options.js';
import { LiveWorker } from './queues/live-worker.js';
import { DispatchProcessor, RunsProcessor, SweepsProcessor } from './queues/processors.js';
import { DISPATCH_QUEUE, Queues, RUNS_QUEUE, SWEEPS_QUEUE } from './queues/queues.js';
import { Transport } from './queues/transport.js';

const OPTIONS = Symbol('SchedulingOptions');

/** These decide which providers exist, so they cannot come from a factory. */
export interface ModuleShape {
  /** False in a process that only saves and reads. Default true. */
  worker?: boolean;
  /** Default: PostgreSQL's time. */
  clock?: Clock;
}

export type SchedulingAsyncOptions = ModuleShape &
  Pick<ModuleMetadata, 'imports'> &
  Pick<FactoryProvider<SchedulingOptions>, 'useFactory' | 'inject'>;

// The registry is our own: a second ScheduleModule.forRoot() would run the host's cron jobs twice.
const liveProviders = [SchedulerRegistry, DispatchProcessor, RunsProcessor, SweepsProcessor, LiveWorker];

// BullMQ's own wait grows to 20 seconds, which due work would then be late by.
const retryStrategy = (tries: number): number => Math.min(100 * tries, 2000);

/** Global. It needs TypeORM's `DataSource` as a global provider, as `TypeOrmModule.forRoot` makes it. */
@Module({})
export class SchedulingModule {
  static forRoot({ worker, clock, ...options }: SchedulingOptions & ModuleShape): DynamicModule {
    return this.forRootAsync({ worker, clock, useFactory: () => options });
  }

  static forRootAsync({ worker = true, clock, imports, useFactory, inject }: SchedulingAsyncOptions): DynamicModule {
    const settings: DynamicModule = {
      module: class SchedulingSettingsModule {},
      imports,
      providers: [
        { provide: OPTIONS, useFactory, inject },
        {
          provide: EngineSettings,
          inject: [OPTIONS],
          useFactory: (options: SchedulingOptions) => new EngineSettings(options, worker, true),
        },
      ],
      exports: [OPTIONS, EngineSettings],
    };
    const queues = [DISPATCH_QUEUE, RUNS_QUEUE, SWEEPS_QUEUE].map((name) =>
      BullModule.registerQueueAsync({
        name,
        imports: [settings],
        inject: [OPTIONS, EngineSettings],
        useFactory: ({ redis }: SchedulingOptions, { deployment }: EngineSettings) => ({
          connection: 'duplicate' in redis ? redis : { retryStrategy, ...redis },
          prefix: deployment,
          defaultJobOptions: {},
          streams: { events: { maxLen: 100 } },
        }),
      }),
    );
    return {
      module: SchedulingModule,
      global: true,
      imports: [DiscoveryModule, DoorsModule.forRoot(clock), settings, ...queues],
      providers: [
        ...commonProviders,
        DeploymentRecord,
        Queues,
        { provide: Transport, useExisting: Queues },
        ...(worker ? [...workerProviders, ...liveProviders] : []),
      ],
      exports: [...services, Queues],
    };
  }
}
