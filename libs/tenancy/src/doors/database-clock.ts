import { Injectable, Logger, type BeforeApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Clock, describeError, onlyRow, SECOND } from '#foundation';
import { Doors } from './doors.js';

const SYNC_INTERVAL = 10 * SECOND;
const LONGEST_TIMER = 2 ** 31 - 1;

/** Follows PostgreSQL's time on the process's monotonic timer, so the machine's own clock never matters. */
@Injectable()
export class DatabaseClock extends Clock implements OnModuleInit, BeforeApplicationShutdown {
  private readonly logger = new Logger(DatabaseClock.name);
  private offset = performance.timeOrigin;
  private stopSyncing?: () => Promise<void>;

  constructor(private readonly doors: Doors) {
    super();
  }

  async onModuleInit(): Promise<void> {
    await this.sync(true);
    this.stopSyncing = this.repeat(SYNC_INTERVAL, () =>
      this.sync(false).catch((error: unknown) => this.logger.warn(`Could not read the time: ${describeError(error)}`)),
    );
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.stopSyncing?.();
  }

  now(): Date {
    return new Date(performance.now() + this.offset);
  }

  after(ms: number, callback: () => void): () => void {
    const timer = setTimeout(callback, Math.min(ms, LONGEST_TIMER)).unref();
    return () => clearTimeout(timer);
  }

  private sync(first: boolean): Promise<void> {
    return this.doors.system(async (tx) => {
      const asked = performance.now();
      const { now } = await onlyRow<{ now: Date }>(tx, 'SELECT clock_timestamp() AS now');
      const lowest = now.getTime() - performance.now();
      const highest = now.getTime() + 1 - asked;
      // The true offset lies between the two. Taking the lowest means that nothing fires early.
      if (first || this.offset < lowest || this.offset > highest) this.offset = lowest;
    });
  }
}
