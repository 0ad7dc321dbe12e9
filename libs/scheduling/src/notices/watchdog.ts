import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock, DAY, describeError, SECOND } from '#foundation';
import { EngineSettings } from '../options.js';
import { findChores, type Chores, type Horizons } from './chores.sql.js';
import { Courier } from './delivery/courier.js';
import { dropStaleDeliveries, type ChannelName } from './delivery/deliveries.sql.js';
import { Detector } from './detection/detector.js';
import { removeResolved } from './notices.sql.js';
import { QUIET_TIME } from './reconciling/lifecycle.js';
import { reconcile } from './reconciling/reconcile.js';

const INTERVAL = 5 * SECOND;

/** Runs in every process and needs PostgreSQL alone, so it still speaks when Redis or every worker has gone. */
@Injectable()
export class Watchdog implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(Watchdog.name);
  private stopRepeating?: () => Promise<void>;

  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
    private readonly settings: EngineSettings,
    private readonly detector: Detector,
    private readonly courier: Courier,
  ) {}

  onApplicationBootstrap(): void {
    if (!this.settings.runsTimers) return;
    const warn = (error: unknown): void => this.logger.warn(`Could not check for notices: ${describeError(error)}`);
    // The timer does not wait for deliveries, so a slow channel holds up neither the others nor the next look.
    this.stopRepeating = this.clock.repeat(INTERVAL, async () => {
      await this.detector.detect().catch(warn);
      await this.tend().then((channels) => void this.courier.deliver(channels), warn);
    });
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.stopRepeating?.(), this.courier.stop()]);
  }

  /** One whole round: finds late work, brings the notices up to date, and sends the messages that are due. */
  async check(): Promise<void> {
    await this.detector.detect();
    await this.courier.deliver(await this.tend());
  }

  /** Answers with the channels that have something to send. */
  private async tend(): Promise<ChannelName[]> {
    const horizons = this.horizons();
    const look = (): Promise<Chores> =>
      this.doors.system((tx) => findChores(tx, horizons, this.courier.channelNames()));
    const { isBehind, hasExpired, dueChannels } = await look();
    if (hasExpired) {
      await this.doors.system((tx) => dropStaleDeliveries(tx, horizons.deliveredSince));
      await this.doors.system((tx) => removeResolved(tx, horizons.keptSince));
    }
    if (!isBehind) return dueChannels;
    await this.doors.system((tx) => reconcile(tx, horizons.now));
    return (await look()).dueChannels;
  }

  private horizons(): Horizons {
    const now = this.clock.now();
    const ago = (ms: number): Date => new Date(Number(now) - ms);
    return {
      now,
      quietSince: ago(QUIET_TIME),
      deliveredSince: ago(DAY),
      keptSince: ago(this.settings.historyRetention),
    };
  }
}
