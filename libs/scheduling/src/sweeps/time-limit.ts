import type { Clock } from '#foundation';

export class TimedOut extends Error {
  override readonly name = 'TimedOut';
}

export interface TimeLimit {
  clock: Clock;
  ms: number;
  /** What it is that may time out, to start the error's message. */
  what: string;
  /** Ends the wait sooner. */
  signal: AbortSignal;
}

/** Stops waiting for `work`, and aborts its signal, when the time is up. */
export async function within<Result>(
  { clock, ms, what, signal }: TimeLimit,
  work: (signal: AbortSignal) => Result | Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  const own = new AbortController();
  const aborted = new Promise<never>((_, reject) => {
    own.signal.addEventListener('abort', () => reject(own.signal.reason));
  });
  const forward = (): void => own.abort(signal.reason);
  signal.addEventListener('abort', forward);
  const cancel = clock.after(ms, () => own.abort(new TimedOut(`${what} did not finish within ${ms} ms`)));
  try {
    return await Promise.race([aborted, (async () => work(own.signal))()]);
  } finally {
    cancel();
    signal.removeEventListener('abort', forward);
  }
}
