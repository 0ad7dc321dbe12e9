import { FinalFailure, localDate, RunHandler, type RunBatch } from 'tickwork/scheduling';
import { Bookkeeper } from '../journal/bookkeeper.js';
import { monthStart } from '../periods/months.js';
import { failOnClosedPeriod } from '../periods/period-closed.js';
import { readTemplates } from './recurring.sql.js';

/** Never pauses: occurrences in closed months must not hold up those in open ones. */
@RunHandler('books.post-recurring-entry', { pauseAfter: null })
export class PostRecurringEntryHandler {
  constructor(private readonly bookkeeper: Bookkeeper) {}

  async handleBatch({ tx, runs }: RunBatch): Promise<{ entryId: string }[]> {
    const found = await readTemplates(
      tx,
      runs.map(({ owner }) => owner.id),
    );
    const templates = new Map(found.map((template) => [template.id, template]));
    const postings = runs.map(({ owner, dueAt }) => {
      const template = templates.get(owner.id);
      if (!template) throw new FinalFailure(`There is no recurring entry ${owner.id}`);
      return { ...template, date: localDate(dueAt, template.timeZone), source: owner };
    });

    const ids = (await failOnClosedPeriod(() => this.bookkeeper.post(tx, postings))) as string[];
    const reversals = postings.flatMap(({ autoReverse, date, currency, source }, n) =>
      autoReverse ? { entryId: ids[n]!, date: monthStart(date, 1), currency, source } : [],
    );
    await this.bookkeeper.reverse(tx, reversals);
    return ids.map((entryId) => ({ entryId }));
  }
}
