import { MINUTE, SECOND } from '#foundation';
import { EXPIRED } from '../dispatch/plan.js';
import { backoffAfter, type Policies } from '../handlers/policies.js';
import type { Attempt, RunRow, Stage } from '../runs/run-record.js';
import type { Ending } from './ending.js';

const ATTEMPTS_KEPT = 50;

/** How long a payload that this worker cannot validate is left for a newer one. */
const NEWER_WORKER_WAIT = 10 * MINUTE;

/** A run's columns after an attempt that did not succeed. */
export interface Verdict {
  id: string;
  stage: Stage;
  not_before: Date | null;
  started_at: Date | string | null;
  failures: number;
  losses: number;
  reason: string | null;
  invalid_since: Date | null;
  ended_attempts: Attempt<Date | string>[] | null;
  /** The attempt that this adds to the history, if the handler was called. */
  outcome?: Exclude<Attempt['outcome'], 'running'>;
  pausesAsInvalid?: boolean;
}

export function judge(run: RunRow, ending: Ending, policies: Policies, handlerIsHeld: boolean, now: Date): Verdict {
  const { id, failures, losses, reason, invalid_since, ended_attempts } = run;
  const later = (ms: number): Date => new Date(now.getTime() + ms);
  const unstarted: Verdict = {
    ...{ id, failures, losses, reason, invalid_since, ended_attempts },
    ...{ stage: 'timed', not_before: now, started_at: ended_attempts?.at(-1)?.startedAt ?? null },
  };
  const attempted = (outcome: Verdict['outcome'] & string, error: string, stack?: string): Verdict => {
    const attempt = {
      outcome,
      startedAt: run.started_at ?? now,
      finishedAt: now,
      error,
      stack,
      worker: run.worker,
      appVersion: run.app_version,
    };
    const history = [...(ended_attempts ?? []), attempt].slice(-ATTEMPTS_KEPT);
    return {
      ...unstarted,
      outcome,
      started_at: run.started_at,
      reason: error,
      invalid_since: null,
      ended_attempts: history,
    };
  };
  const spent = (verdict: Verdict, final: boolean): Verdict =>
    final || failures + 1 >= policies.attempts
      ? { ...verdict, failures: failures + 1, stage: 'failed' }
      : { ...verdict, failures: failures + 1, not_before: later(backoffAfter(failures + 1, policies.backoff)) };

  switch (ending.kind) {
    case 'returned':
      return { ...unstarted, not_before: run.not_before };
    case 'expired':
      return { ...unstarted, stage: 'skipped', reason: EXPIRED };
    case 'invalid': {
      const since = invalid_since ?? now;
      const waiting = { ...unstarted, reason: ending.error };
      if (now.getTime() - since.getTime() >= NEWER_WORKER_WAIT)
        return { ...waiting, invalid_since: null, pausesAsInvalid: true };
      return { ...waiting, invalid_since: since, not_before: later(15 * SECOND) };
    }
    case 'snoozed':
      return { ...attempted('snoozed', ending.error), not_before: ending.until };
    case 'interrupted':
      return {
        ...attempted('interrupted', ending.error),
        not_before: later(SECOND),
        losses: Math.max(losses, ending.singly ? 1 : 0),
      };
    case 'lost':
      if (run.alone && !handlerIsHeld) return spent(attempted('failed', ending.error), false);
      return { ...attempted('lost', ending.error), losses: Math.min(losses + 1, 2) };
    case 'failed':
      if (handlerIsHeld && !ending.final) return attempted('interrupted', ending.error, ending.stack);
      return spent(attempted('failed', ending.error, ending.stack), ending.final);
  }
}
