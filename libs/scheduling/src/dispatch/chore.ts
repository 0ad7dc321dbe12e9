import { Logger } from '@nestjs/common';
import { describeError, type Clock } from '#foundation';
import type { EngineSettings } from '../options.js';

/** Work that is done again whenever it is asked for, one round at a time, and at the instant that a round names. */
export abstract class Chore {
  private readonly logger = new Logger(this.constructor.name);
  private going?: Promise<void>;
  private askedAgain = false;
  private cancelAlarm?: () => void;
  private lastError?: string;
  protected stopped = false;

  constructor(
    protected readonly clock: Clock,
    protected readonly settings: EngineSettings,
  ) {}

  /** Answers with the instant at which another round is worth it, if it knows one. */
  abstract round(): Promise<Date | null>;

  wake(): void {
    if (this.stopped || !this.settings.runsTimers) return;
    this.askedAgain = true;
    this.going ??= this.goOn();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.going;
    this.cancelAlarm?.();
  }

  private async goOn(): Promise<void> {
    while (this.askedAgain && !this.stopped) {
      this.askedAgain = false;
      await this.round().then(this.setAlarm, this.complain);
    }
    this.going = undefined;
  }

  private readonly setAlarm = (at: Date | null): void => {
    this.lastError = undefined;
    this.cancelAlarm?.();
    // Timers may fire a millisecond early.
    if (at) this.cancelAlarm = this.clock.after(at.getTime() - this.clock.now().getTime() + 1, () => this.wake());
  };

  private readonly complain = (error: unknown): void => {
    const message = describeError(error);
    if (message !== this.lastError) this.logger.warn(`A round failed, and the next tick will try again: ${message}`);
    this.lastError = message;
  };
}
