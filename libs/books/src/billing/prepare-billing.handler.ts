import { FinalFailure, RunHandler, type RunBatch } from 'tickwork/scheduling';
import { failOnClosedPeriod } from '../periods/period-closed.js';
import { lockAgreements } from '../subscriptions/subscriptions.sql.js';
import { Biller } from './biller.js';
import { dayReached } from './periods.js';

/** Bills from the stored billed-through date, so a lost run leaves no hole and an extra one doubles nothing. */
@RunHandler('books.prepare-billing')
export class PrepareBillingHandler {
  constructor(private readonly biller: Biller) {}

  async handleBatch({ tx, runs }: RunBatch): Promise<{ invoices: number }[]> {
    const locked = await lockAgreements(
      tx,
      runs.map((run) => run.owner.id),
    );
    const agreements = new Map(locked.map((agreement) => [agreement.id, agreement]));
    const due = runs.map(({ owner, dueAt }) => {
      const agreement = agreements.get(owner.id);
      if (!agreement) throw new FinalFailure(`There is no subscription ${owner.id}`);
      return { agreement, day: dayReached(agreement.timing, dueAt) };
    });
    const counts = await failOnClosedPeriod(() => this.biller.bill(tx, due));
    return counts.map((invoices) => ({ invoices }));
  }
}
