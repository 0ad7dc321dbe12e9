import { hostname } from 'node:os';
import type { ConnectionOptions } from 'bullmq';
import { DAY, InvalidInput, MINUTE, refuseUnknown, SECOND, toMilliseconds, type Duration } from '#foundation';
import { wholeNumber } from './checks.js';
import type { NoticeOptions } from './notices/notice-options.js';

export interface EngineOptions {
  /** Names this installation in notices and Redis keys. Default `default`. */
  deployment?: string;
  /** Recorded with each attempt. */
  appVersion?: string;
  /** How many handler transactions a worker has open at once. Keep it below half the pool. Default 8. */
  transactions?: number;
  /** How many stepped runs a worker has going at once. Default 100. */
  concurrency?: number;
  /** Default one second. */
  tick?: Duration;
  /** How long a worker that is told to stop waits for its runs. Default 20 seconds. */
  drainTimeout?: Duration;
  /** How long finished runs stay in the history. Default 30 days. */
  historyRetention?: Duration;
  /** Handlers and sweeps that are gone for good. The schedules that they declared are removed at start-up. */
  retired?: string[];
  notices?: NoticeOptions;
}

export interface SchedulingOptions extends EngineOptions {
  /** Any BullMQ connection, such as `{ url: 'redis://…' }`. */
  redis: ConnectionOptions;
}

const KNOWN = 'redis deployment appVersion transactions concurrency tick drainTimeout historyRetention retired notices';

/** The module's options, checked and with their defaults. Durations are in milliseconds. */
export class EngineSettings {
  readonly workerName = `${hostname()}:${process.pid}`;
  readonly deployment: string;
  readonly appVersion: string | null;
  readonly transactions: number;
  readonly concurrency: number;
  readonly tick: number;
  readonly drainTimeout: number;
  readonly historyRetention: number;
  readonly retired: string[];
  readonly notices: NoticeOptions;

  constructor(
    options: EngineOptions,
    /** False in a process that only saves and reads. */
    readonly isWorker: boolean,
    /** False under the test kit, whose driver does on demand what the timers would. */
    readonly runsTimers: boolean,
  ) {
    refuseUnknown(options, KNOWN.split(' '), 'options');
    this.deployment = options.deployment ?? 'default';
    if (!/^[\w.-]{1,64}$/.test(this.deployment)) {
      throw new InvalidInput('options.deployment', 'must be 1 to 64 letters, digits, dots, dashes or underscores');
    }
    this.appVersion = options.appVersion ?? null;
    this.transactions = wholeNumber(options.transactions ?? 8, 'options.transactions', 1, 1000);
    this.concurrency = wholeNumber(options.concurrency ?? 100, 'options.concurrency', 1, 100_000);
    this.tick = toMilliseconds(options.tick ?? SECOND, 'options.tick', 10, MINUTE);
    this.drainTimeout = toMilliseconds(options.drainTimeout ?? 20 * SECOND, 'options.drainTimeout', 0, DAY);
    this.historyRetention = toMilliseconds(options.historyRetention ?? 30 * DAY, 'options.historyRetention', DAY);
    this.retired = options.retired ?? [];
    this.notices = options.notices ?? {};
  }
}
