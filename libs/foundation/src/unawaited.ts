import { Logger } from '@nestjs/common';
import { isCausedBy } from './causes.js';
import { describeError } from './storable.js';

const survivable = new WeakSet<object>();

/**
 * Marks an error that we hand to users' code. If nobody awaits the call that it rejects, it is logged: one forgotten
 * await must not end the process, with every other run in it. Other unhandled rejections end it as before.
 */
export function survivesUnawaited<Thrown>(error: Thrown): Thrown {
  if (!process.listeners('unhandledRejection').includes(onUnhandled)) process.on('unhandledRejection', onUnhandled);
  survivable.add(Object(error) as object);
  return error;
}

function onUnhandled(reason: unknown): void {
  if (isCausedBy(reason, survivable)) {
    new Logger('Tickwork').error(
      `A call that nobody awaited has failed: ${describeError(reason)}`,
      (reason as Error).stack,
    );
  } else if (process.listenerCount('unhandledRejection') === 1) {
    throw reason;
  }
}
