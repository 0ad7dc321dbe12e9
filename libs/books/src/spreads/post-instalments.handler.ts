import { Ledger } from 'tickwork/metadata';
import { FinalFailure, localDate, RunHandler, type RunBatch } from 'tickwork/scheduling';
import { Bookkeeper } from '../journal/bookkeeper.js';
import { failOnClosedPeriod } from '../periods/period-closed.js';
import { instalmentsDue } from './instalments.js';
import { lockSpreads, storePostedMonths } from './spreads.sql.js';

/** Goes on from the stored count, so a lost run leaves no hole and an extra one doubles nothing. */
@RunHandler('books.post-instalments', { onFailure: 'block' })
export class PostInstalmentsHandler {
  constructor(
    private readonly bookkeeper: Bookkeeper,
    private readonly ledger: Ledger,
  ) {}

  async handleBatch({ tx, runs }: RunBatch): Promise<{ instalments: number }[]> {
    const locked = await lockSpreads(
      tx,
      runs.map(({ owner }) => owner.id),
    );
    const spreads = new Map(locked.map((spread) => [spread.id, spread]));
    const unfinished = locked.filter(({ postedMonths, months }) => postedMonths < months);
    const dueByRun = runs.map(({ owner, dueAt }) => {
      const spread = spreads.get(owner.id);
      if (!spread) throw new FinalFailure(`There is no spread ${owner.id}`);
      const due = instalmentsDue(spread, localDate(dueAt, spread.timeZone));
      spread.postedMonths += due.length;
      return due;
    });

    await failOnClosedPeriod(() => this.bookkeeper.post(tx, dueByRun.flat()));
    await storePostedMonths(tx, unfinished);
    const finished = unfinished.filter(({ postedMonths, months }) => postedMonths === months);
    await this.ledger.append(
      tx,
      finished.map(({ id }) => ({ type: 'spread.finished', data: { spreadId: id } })),
    );
    return dueByRun.map((due) => ({ instalments: due.length }));
  }
}
