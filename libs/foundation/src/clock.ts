/** The source of every "now" and every deadline. */
export abstract class Clock {
  abstract now(): Date;

  /** Calls back once this clock has moved on by `ms`. Returns the function that cancels. */
  abstract after(ms: number, callback: () => void): () => void;

  /** Calls `task` again `ms` after each call has ended. The task must not reject. Returns the function that stops. */
  repeat(ms: number, task: () => Promise<void>): () => Promise<void> {
    let stopped = false;
    let current = Promise.resolve();
    const next = (): void => {
      current = task().then(() => {
        if (!stopped) cancel = this.after(ms, next);
      });
    };
    let cancel = this.after(ms, next);
    return () => {
      stopped = true;
      cancel();
      return current;
    };
  }
}
