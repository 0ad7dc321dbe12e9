import { RetryAfter } from 'tickwork/scheduling';
import { DAY, HOUR, MINUTE, SECOND } from '#foundation';
import { isSuccess, type Answer } from '../sending/sender.js';

/** The waits between an entry's ten attempts, which add up to a little over three days. */
const WAITS = [5 * SECOND, 5 * MINUTE, 30 * MINUTE, ...[2, 5, 10, 14, 20, 24].map((hours) => hours * HOUR)];
export const MAX_ATTEMPTS = WAITS.length + 1;

const LONGEST_REST = 5 * MINUTE;
const LONGEST_RETRY_AFTER = DAY;
const DISABLE_AFTER = 3 * DAY;
const GONE = 410;

export interface Health {
  disabledReason: string | null;
  failingSince: Date | null;
  /** Pages in a row of which nothing was delivered. */
  failedRounds: number;
  restingUntil: Date | null;
}

/** Whether the answer is about the endpoint as a whole, so that sending it more would be of no use. */
export function isUnavailable({ status }: Answer): boolean {
  return status === null || [GONE, 429, 502, 503, 504].includes(status);
}

function askedToWait({ retryAfter }: Answer, now: Date): number {
  if (retryAfter === undefined) return 0;
  return Math.min(RetryAfter.fromHeader(retryAfter).endsAt(now).getTime() - now.getTime(), LONGEST_RETRY_AFTER);
}

/** When to follow the failed attempt of this number with another. Null after the last. */
export function retryAt(attempt: Answer & { number: number }, now: Date): Date | null {
  const wait = WAITS[attempt.number - 1];
  if (wait === undefined) return null;
  return new Date(now.getTime() + Math.max(wait * (1 + Math.random() / 10), askedToWait(attempt, now)));
}

export function healthAfter(before: Health, answers: Answer[], now: Date): Health {
  const works = answers.some(({ status }) => isSuccess(status));
  const failedRounds = works ? 0 : before.failedRounds + 1;
  const failingSince = works ? null : (before.failingSince ?? now);
  const backoff = Math.min(SECOND * 2 ** failedRounds, LONGEST_REST);
  const rests = answers.filter(isUnavailable).map((answer) => Math.max(backoff, askedToWait(answer, now)));
  const keepsFailing = failedRounds >= MAX_ATTEMPTS && now.getTime() - Number(failingSince) >= DISABLE_AFTER;

  let { disabledReason } = before;
  if (answers.some(({ status }) => status === GONE)) disabledReason ??= 'It answered 410 Gone';
  if (keepsFailing) disabledReason ??= 'Every delivery has failed for three days';
  const restingUntil = rests.length > 0 ? new Date(now.getTime() + Math.max(...rests)) : null;
  return { disabledReason, failingSince, failedRounds, restingUntil };
}
