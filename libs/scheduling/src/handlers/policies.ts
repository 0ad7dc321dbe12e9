import { HOUR, InvalidInput, refuseUnknown, SECOND, toMilliseconds, type Duration } from '#foundation';
import { oneOf, wholeNumber } from '../checks.js';

export const CATCH_UPS = ['all', 'latest', 'none'] as const;
export const OVERLAPS = ['wait', 'skip', 'allow'] as const;
export const ON_FAILURES = ['continue', 'block'] as const;

/** Durations are in milliseconds. */
export interface Policies {
  catchUp: (typeof CATCH_UPS)[number];
  overlap: (typeof OVERLAPS)[number];
  onFailure: (typeof ON_FAILURES)[number];
  attempts: number;
  backoff: { first: number; max: number };
  expiresAfter: number | null;
  pauseAfter: number | null;
}

/** A handler sets these, and a schedule may override them. */
export interface PolicyOptions extends Partial<Pick<Policies, 'catchUp' | 'overlap' | 'onFailure' | 'attempts'>> {
  /** The wait doubles from `first` up to `max`, less up to a quarter at random. */
  backoff?: { first: Duration; max?: Duration };
  /** A run that would start later than this is skipped. Null is never. */
  expiresAfter?: Duration | null;
  /** How many failed runs in a row pause the schedule. Null is never. */
  pauseAfter?: number | null;
}

export const DEFAULT_POLICIES: Policies = {
  catchUp: 'all',
  overlap: 'wait',
  onFailure: 'continue',
  attempts: 5,
  backoff: { first: SECOND, max: HOUR },
  expiresAfter: null,
  pauseAfter: 5,
};

export const POLICY_NAMES = Object.keys(DEFAULT_POLICIES);

export function checkPolicies(options: PolicyOptions): Partial<Policies> {
  const { catchUp, overlap, onFailure, attempts, backoff, expiresAfter, pauseAfter } = options;
  const given: Partial<Policies> = {};
  if (catchUp !== undefined) given.catchUp = oneOf(catchUp, 'catchUp', CATCH_UPS);
  if (overlap !== undefined) given.overlap = oneOf(overlap, 'overlap', OVERLAPS);
  if (onFailure !== undefined) given.onFailure = oneOf(onFailure, 'onFailure', ON_FAILURES);
  if (attempts !== undefined) given.attempts = wholeNumber(attempts, 'attempts', 1, 1000);
  if (backoff !== undefined) given.backoff = checkBackoff(backoff);
  if (expiresAfter !== undefined) {
    given.expiresAfter = expiresAfter === null ? null : toMilliseconds(expiresAfter, 'expiresAfter', SECOND);
  }
  if (pauseAfter !== undefined)
    given.pauseAfter = pauseAfter === null ? null : wholeNumber(pauseAfter, 'pauseAfter', 1, 100);
  return given;
}

function checkBackoff(backoff: NonNullable<PolicyOptions['backoff']>): Policies['backoff'] {
  refuseUnknown(backoff, ['first', 'max'], 'backoff');
  const first = toMilliseconds(backoff.first, 'backoff.first');
  const max = toMilliseconds(backoff.max ?? Math.max(first, DEFAULT_POLICIES.backoff.max), 'backoff.max');
  if (max < first) throw new InvalidInput('backoff.max', 'must not be less than backoff.first');
  return { first, max };
}

export function backoffAfter(failures: number, { first, max }: Policies['backoff']): number {
  return Math.round(Math.min(max, first * 2 ** Math.min(failures - 1, 50)) * (1 - Math.random() / 4));
}
