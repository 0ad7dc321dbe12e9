import { describeError, SECOND } from '#foundation';

/** Above the time that requests and runs are given to finish. */
const DEADLINE = 60 * SECOND;

/**
 * On SIGINT or SIGTERM, calls `stop` once and then exits. Further signals change nothing, since a terminal and a
 * parent such as `nest start` each send their own.
 */
export function stopOnSignals(stop: () => Promise<void>): void {
  let stopping = false;
  const onSignal = (): void => {
    if (stopping) return;
    stopping = true;
    setTimeout(() => exitWithError(`it was still stopping after ${DEADLINE / SECOND} seconds`), DEADLINE);
    stop().then(() => process.exit(0), exitWithError);
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
}

export function exitWithError(error: unknown): never {
  console.error(`Tickwork stopped: ${describeError(error)}`);
  process.exit(1);
}
