import { Module, type DynamicModule } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { DoorsModule } from 'tickwork/tenancy';
import { commonProviders, services, workerProviders } from '../engine-providers.js';
import { EngineSettings, type EngineOptions } from '../options.js';
import { Transport } from '../queues/transport.js';
import { MemoryTransport } from './memory-transport.js';
import { TestClock } from './test-clock.js';
import { TestDriver } from './test-driver.js';

export interface SchedulingTestOptions extends EngineOptions {
  /** Where the clock starts, or a clock to share between several applications. Default: the machine's time. */
  now?: Date | string | TestClock;
}

/** Takes the place of `SchedulingModule` in a test. It needs PostgreSQL, and no Redis. */
@Module({})
export class SchedulingTestModule {
  static forRoot({ now, ...options }: SchedulingTestOptions = {}): DynamicModule {
    const clock = now instanceof TestClock ? now : new TestClock(now);
    return {
      module: SchedulingTestModule,
      global: true,
      imports: [DiscoveryModule, DoorsModule.forRoot(clock)],
      providers: [
        ...commonProviders,
        ...workerProviders,
        { provide: EngineSettings, useValue: new EngineSettings({ drainTimeout: 0, ...options }, true, false) },
        { provide: TestClock, useValue: clock },
        { provide: Transport, useExisting: MemoryTransport },
        MemoryTransport,
        TestDriver,
      ],
      exports: [...services, TestClock, TestDriver],
    };
  }
}
