import { DAY, toMilliseconds, type Duration } from '#foundation';

const isStorable = (instant: number): boolean => instant >= 0 && instant < Date.UTC(10_000, 0);

/** Throw it to fail the run now, with no further attempt. */
export class FinalFailure extends Error {
  override readonly name = 'FinalFailure';
}

/** Throw it to run again later, without spending an attempt. */
export class Snooze extends Error {
  override readonly name: string = 'Snooze';
  private readonly until: number | Date;

  constructor(until: Duration | Date, reason = 'Snoozed') {
    super(reason);
    this.until = typeof until === 'object' ? until : toMilliseconds(until, 'snooze', 0, 366 * DAY);
    if (!isStorable(Number(this.until))) throw new RangeError('Cannot snooze until an invalid date');
  }

  endsAt(now: Date): Date {
    return typeof this.until === 'number' ? new Date(now.getTime() + this.until) : this.until;
  }
}

/** A snooze that also holds the handler's rate limit, for every handler and worker that shares it. */
export class RetryAfter extends Snooze {
  override readonly name = 'RetryAfter';

  constructor(until: Duration | Date) {
    super(until, 'The provider asked to retry later');
  }

  /** From an HTTP `Retry-After` header: seconds or a date. A minute if it is missing or unreadable. */
  static fromHeader(header: string | null | undefined): RetryAfter {
    const text = header?.trim() ?? '';
    if (/^\d+(\.\d+)?$/.test(text)) return new RetryAfter(Math.min(Number(text) * 1000, 366 * DAY));
    return new RetryAfter(text.endsWith('GMT') && isStorable(Date.parse(text)) ? new Date(text) : 'PT1M');
  }
}
