import { Ledger } from 'tickwork/metadata';
import { FinalFailure, RunHandler, type RunBatch } from 'tickwork/scheduling';
import { chunks, Clock, newId } from '#foundation';
import { lockBillables, prepareInvoices, type InvoiceToPrepare } from './billing.sql.js';
import { periodsDue } from './periods.js';

const INVOICES_PER_STATEMENT = 2000;

/** Bills from the stored billed-through date, so a lost run leaves no hole and an extra one doubles nothing. */
@RunHandler('books.prepare-billing')
export class PrepareBillingHandler {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  async handleBatch({ tx, runs }: RunBatch): Promise<{ invoices: number }[]> {
    const locked = await lockBillables(
      tx,
      runs.map((run) => run.owner.id),
    );
    const subscriptions = new Map(locked.map((subscription) => [subscription.id, subscription]));
    const invoices: InvoiceToPrepare[] = [];

    const results = runs.map(({ owner, dueAt }) => {
      const subscription = subscriptions.get(owner.id);
      if (!subscription) throw new FinalFailure(`There is no subscription ${owner.id}`);
      const periods = periodsDue(subscription.timing, subscription.billedThrough, dueAt);
      for (const period of periods) {
        invoices.push({ id: newId(new Date(period.start)), subscriptionId: subscription.id, ...period });
        subscription.billedThrough = period.end;
      }
      return { invoices: periods.length };
    });

    for (const chunk of chunks(invoices, INVOICES_PER_STATEMENT)) {
      const prepared = await prepareInvoices(tx, chunk, this.clock.now());
      await this.ledger.append(
        tx,
        prepared.map((data) => ({ type: 'invoice.prepared', data })),
      );
    }
    return results;
  }
}
