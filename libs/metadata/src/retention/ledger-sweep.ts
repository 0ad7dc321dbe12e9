import { Sweep, type AtomicPass, type AtomicTurn } from 'tickwork/scheduling';
import { DAY, InvalidInput } from '#foundation';
import { removeEventsBefore } from './retention.sql.js';

const MAX_DAYS = 36_500;

/** Enters every workspace, as one index probe each costs less than a search through the events that stay. */
export class RemoveOldEvents implements AtomicPass {
  readonly name = 'remove-old-events';

  constructor(private readonly retentionDays: number) {
    if (!Number.isInteger(retentionDays) || retentionDays < 1 || retentionDays > MAX_DAYS) {
      throw new InvalidInput('retentionDays', `must be a whole number of days from 1 to ${MAX_DAYS}`);
    }
  }

  applyAtomically({ tx, now }: AtomicTurn): Promise<number> {
    return removeEventsBefore(tx, new Date(now.getTime() - this.retentionDays * DAY));
  }
}

@Sweep('metadata.ledger', {
  timing: { kind: 'cron', expression: '20 5 * * *', timeZone: 'UTC' },
  passes: [RemoveOldEvents],
  slot: 'metadata.ledger',
})
export class LedgerSweep {}
