import { isDatabaseFault } from 'tickwork/tenancy';
import { describeError } from '#foundation';
import { FinalFailure, RetryAfter, Snooze } from '../handlers/signals.js';
import { ShuttingDown, TimedOut } from './cutoff.js';
import { codeOf, isLeaseLost } from './fence.js';

/** How a leased run ended, short of success. */
export type Ending =
  | { kind: 'failed'; error: string; stack?: string; final: boolean; tripsBreaker?: string }
  | { kind: 'snoozed'; error: string; until: Date; holdsRateLimit: boolean }
  /** To a hang or a crash that may have been a neighbour's. */
  | { kind: 'lost'; error: string }
  /** By PostgreSQL or a shutdown. After a lock conflict it goes singly, so that it holds up no neighbour again. */
  | { kind: 'interrupted'; error: string; singly?: boolean }
  | { kind: 'invalid'; error: string }
  | { kind: 'expired' }
  /** Unstarted, for lack of capacity. */
  | { kind: 'returned' };

const IDLE_TOO_LONG = '25P03';

export function isLockConflict(error: unknown): boolean {
  return isDatabaseFault(error) && ['40001', '40P01', '55P03'].includes(codeOf(error) ?? '');
}

/** An outage also shows as a timeout, or as an error from a connection that is not ours. */
export function duringOutage(ending: Ending): Ending {
  return ending.kind === 'failed' && !ending.final ? { kind: 'interrupted', error: ending.error } : ending;
}

/** `shared` says that other runs were in the same transaction. */
export function endingOf(thrown: unknown, now: Date, shared = false): Ending {
  const error = describeError(thrown);
  if (thrown instanceof Snooze) {
    return { kind: 'snoozed', error, until: thrown.endsAt(now), holdsRateLimit: thrown instanceof RetryAfter };
  }
  if ((thrown instanceof TimedOut && (shared || thrown.stalled)) || codeOf(thrown) === IDLE_TOO_LONG)
    return { kind: 'lost', error };
  const final = thrown instanceof FinalFailure;
  if (!final && (isDatabaseFault(thrown) || isLeaseLost(thrown) || thrown instanceof ShuttingDown)) {
    return { kind: 'interrupted', error, singly: isLockConflict(thrown) };
  }
  const { stack } = Object(thrown) as { stack?: unknown };
  return { kind: 'failed', error, stack: typeof stack === 'string' ? describeError(stack) : undefined, final };
}
