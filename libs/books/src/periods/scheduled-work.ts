import { Injectable } from '@nestjs/common';
import { localDate, Runs, Schedules, type OutstandingItem, type RunRecord } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { groupBy, isId, NotFound } from '#foundation';
import { startOfDay } from './months.js';
import { zonesInUse, zonesOfOwners } from './periods.sql.js';

const POSTING_HANDLERS = ['books.prepare-billing', 'books.post-recurring-entry', 'books.post-instalments'];

/** The runs that post to the journal. */
@Injectable()
export class ScheduledWork {
  constructor(
    private readonly schedules: Schedules,
    private readonly runs: Runs,
  ) {}

  /** What is not done, and is due before this date in its own record's time zone. */
  async outstandingBefore(tx: EntityManager, date: string): Promise<OutstandingItem[]> {
    const midnights = (await zonesInUse(tx)).map((zone) => startOfDay(date, zone).getTime());
    if (midnights.length === 0) return [];
    const before = new Date(Math.max(...midnights));
    const { items, counts } = await this.schedules.outstanding(tx, { before, handlers: POSTING_HANDLERS });
    const zones = await zonesOfOwners(tx, items.map(({ owner }) => owner.id).filter(isId));
    const isEarlier = ({ owner, dueAt }: OutstandingItem): boolean =>
      localDate(dueAt, zones.get(owner.id) ?? 'UTC') < date;

    return [...groupBy(items, ({ kind }) => kind)].flatMap(([kind, listed]) => {
      const earlier = listed.filter(isEarlier);
      // A list that is cut short by the new month of eastern zones may hide the old month of western ones.
      return earlier.length === 0 && listed.length < counts[kind] ? listed : earlier;
    });
  }

  async retry(tx: EntityManager, runId: string): Promise<RunRecord> {
    const { handler } = await this.runs.get(tx, runId);
    if (!POSTING_HANDLERS.includes(handler)) throw new NotFound('run of the books', runId);
    return this.runs.retry(tx, runId);
  }
}
