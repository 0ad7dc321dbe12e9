export interface Recurring {
  /** An IANA name. The default is UTC. */
  timeZone?: string;
  /** No occurrence comes before this instant. */
  startsAt?: Date | string;
  /** No occurrence comes after this instant. */
  endsAt?: Date | string;
  /** Local dates, `YYYY-MM-DD`, on which nothing occurs. */
  except?: readonly string[];
}

export interface CronTiming extends Recurring {
  kind: 'cron';
  /** Five fields, or six with seconds first. */
  expression: string;
}

export interface RruleTiming extends Recurring {
  kind: 'rrule';
  /** An RFC 5545 recurrence rule. */
  rule: string;
  /** A local date and time, without an offset. */
  start: string;
}

export interface EveryTiming extends Recurring {
  kind: 'every';
  /** An ISO 8601 duration. */
  interval: string;
  /** A local date and time, without an offset. */
  start: string;
}

export interface OnceTiming {
  kind: 'once';
  at: Date | string;
}

export type Timing = CronTiming | RruleTiming | EveryTiming | OnceTiming;

interface CanonicalRecurring {
  timeZone: string;
  startsAt?: string;
  endsAt?: string;
}

export type CanonicalTiming =
  ((CronTiming | RruleTiming | EveryTiming) & CanonicalRecurring) | (OnceTiming & { at: string });

/** What a kind of timing yields, before bounds and excepted dates. Instants are epoch milliseconds. */
export interface Recurrence {
  readonly followsWallClock: boolean;
  /** The first occurrence at or after `instant`; Infinity when there is none. */
  firstFrom(instant: number): number;
}
