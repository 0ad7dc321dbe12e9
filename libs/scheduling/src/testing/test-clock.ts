import { Temporal } from 'temporal-polyfill';
import { Clock, InvalidInput, toInstant, type Duration } from '#foundation';

interface Timer {
  at: number;
  callback: () => void;
}

/** A clock that moves only when it is told to. Moving it runs nothing but timers: `TestDriver` runs what falls due. */
export class TestClock extends Clock {
  private ms: number;
  private readonly timers = new Set<Timer>();

  constructor(now: Date | string = new Date()) {
    super();
    this.ms = toInstant(now, 'now').getTime();
  }

  now(): Date {
    return new Date(this.ms);
  }

  after(ms: number, callback: () => void): () => void {
    const timer = { at: this.ms + ms, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Fires the timers on the way, each at its own instant. It can also go backwards. */
  set(to: Date | string): void {
    const target = toInstant(to, 'to').getTime();
    for (;;) {
      const [timer] = [...this.timers].filter(({ at }) => at <= target).sort((a, b) => a.at - b.at);
      if (!timer) break;
      this.timers.delete(timer);
      this.ms = Math.max(this.ms, timer.at);
      timer.callback();
    }
    this.ms = target;
  }

  advance(by: Duration): void {
    this.set(this.plus(by));
  }

  /** Milliseconds, or any ISO 8601 duration. Months and years follow the calendar in UTC. */
  plus(duration: Duration): Date {
    if (typeof duration === 'number' && Number.isFinite(duration)) return new Date(this.ms + duration);
    try {
      return new Date(
        Temporal.Instant.fromEpochMilliseconds(this.ms).toZonedDateTimeISO('UTC').add(String(duration))
          .epochMilliseconds,
      );
    } catch {
      throw new InvalidInput('duration', 'must be milliseconds or an ISO 8601 duration, such as PT90S or P13M');
    }
  }
}
