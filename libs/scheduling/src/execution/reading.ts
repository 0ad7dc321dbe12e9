import type { Work } from 'tickwork/tenancy';
import { describeError, rows } from '#foundation';
import { FinalFailure } from '../handlers/signals.js';
import { codeOf } from './fence.js';

const READ_ONLY = '25006';

export function readOnly<Result>(work: Work<Result>): Work<Result> {
  return async (tx) => {
    await rows(tx, 'SET TRANSACTION READ ONLY');
    return work(tx);
  };
}

/** Anywhere else this code means a standby, and is retried for ever at no cost. So the new error has no `cause`. */
export function blameWrite(instead: string): (error: unknown) => never {
  return (error) => {
    if (codeOf(error) !== READ_ONLY) throw error;
    throw new FinalFailure(`A read cannot write: ${describeError(error)}. Use ${instead}`);
  };
}
