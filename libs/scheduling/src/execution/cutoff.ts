import { setMaxListeners } from 'node:events';
import { SECOND, type Clock } from '#foundation';

export class TimedOut extends Error {
  override readonly name = 'TimedOut';

  constructor(
    timeout: number,
    /** The process itself stood still past the deadline, so the work may be blameless. */
    readonly stalled: boolean,
  ) {
    super(`Timed out after ${timeout} ms${stalled ? ', while the process was blocked' : ''}`);
  }
}

export class ShuttingDown extends Error {
  constructor() {
    super('The worker was stopped before the run had finished');
  }
}

/** Ends the wait for a piece of work at its timeout or on demand, whether or not the work heeds its signal. */
export class Cutoff {
  reason?: Error;
  private controller?: AbortController;
  private reject?: (reason: Error) => void;

  constructor(
    private readonly clock: Clock,
    private readonly timeout: number,
  ) {}

  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      // All the runs of a transaction may listen.
      setMaxListeners(0, this.controller.signal);
    }
    if (this.reason) this.controller.abort(this.reason);
    return this.controller.signal;
  }

  async race<Result>(work: () => Promise<Result>): Promise<Result> {
    const deadline = this.clock.now().getTime() + this.timeout;
    const cancel = this.clock.after(this.timeout, () =>
      this.cut(new TimedOut(this.timeout, this.clock.now().getTime() - deadline > SECOND)),
    );
    try {
      return await new Promise<Result>((resolve, reject) => {
        this.reject = reject;
        work().then(resolve, reject);
      });
    } finally {
      this.reject = undefined;
      cancel();
    }
  }

  /** Does nothing once the work has ended. */
  readonly cut = (reason: Error): void => {
    if (!this.reject || this.reason) return;
    this.reason = reason;
    this.reject(reason);
    this.controller?.abort(reason);
  };
}
