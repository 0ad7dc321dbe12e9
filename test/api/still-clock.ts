import { Clock } from '#foundation';

/** A clock that moves only when told to, and never calls back: for an api with no background work. */
export class StillClock extends Clock {
  constructor(private ms = Date.parse('2027-03-01T12:00:00Z')) {
    super();
  }

  now(): Date {
    return new Date(this.ms);
  }

  after(): () => void {
    return () => undefined;
  }

  move(ms: number): void {
    this.ms += ms;
  }
}
