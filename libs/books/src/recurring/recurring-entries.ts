import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { checkTiming, Schedules, seriesOf, type Timing } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, InvalidInput, newId, NotFound, pageById, requireId, type Page, type PageRequest } from '#foundation';
import { Bookkeeper } from '../journal/bookkeeper.js';
import { startOfDay } from '../periods/months.js';
import { PostRecurringEntryHandler } from './post-recurring-entry.handler.js';
import type { NewRecurringEntry, RecurringEntry } from './recurring-entry.js';
import { insertRecurringEntry, listRecurringEntries, markStopped } from './recurring.sql.js';

const OWNER = 'recurring-entry';
const MAX_PAST_OCCURRENCES = 2000;

@Injectable()
export class RecurringEntries {
  constructor(
    private readonly bookkeeper: Bookkeeper,
    private readonly schedules: Schedules,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Saves the entry and its schedule together. */
  async create(tx: EntityManager, input: NewRecurringEntry): Promise<RecurringEntry> {
    const createdAt = this.clock.now();
    const id = newId(createdAt);
    const timing = checkTiming(input.timing);
    const timeZone = (timing.kind !== 'once' && timing.timeZone) || 'UTC';
    const from = input.postFrom ? startOfDay(input.postFrom, timeZone) : undefined;
    if (from) refuseLongBacklog(timing, from, createdAt);
    const lines = await this.bookkeeper.check(tx, input.lines);

    const owner = { type: OWNER, id };
    const schedule = await this.schedules.create(tx, PostRecurringEntryHandler, { owner, timing, from });
    if (!schedule.nextRunAt) throw new InvalidInput('timing', 'has no occurrence left: give an earlier postFrom');
    const autoReverse = input.autoReverse ?? false;
    const { memo, currency } = input;
    await insertRecurringEntry(tx, {
      ...{ id, memo, currency, lines, timing, timeZone, autoReverse, createdAt },
      scheduleId: schedule.id,
    });
    await this.ledger.append(tx, [{ type: 'recurring-entry.created', data: { recurringEntryId: id } }]);
    return this.get(tx, id);
  }

  /** What has been posted stays. */
  async stop(tx: EntityManager, id: string): Promise<RecurringEntry> {
    ({ id } = await this.get(tx, id));
    if (await markStopped(tx, id, this.clock.now())) {
      await this.schedules.removeByOwner(tx, { type: OWNER, id });
      await this.ledger.append(tx, [{ type: 'recurring-entry.stopped', data: { recurringEntryId: id } }]);
    }
    return this.get(tx, id);
  }

  async get(tx: EntityManager, id: string): Promise<RecurringEntry> {
    const [entry] = await listRecurringEntries(tx, { id: requireId('recurring entry', id) }, 1);
    if (!entry) throw new NotFound('recurring entry', id);
    return entry;
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<RecurringEntry>> {
    return pageById(page, (afterId, count) => listRecurringEntries(tx, { afterId }, count));
  }
}

function refuseLongBacklog(timing: Timing, from: Date, now: Date): void {
  const series = seriesOf(timing);
  let count = 0;
  for (let at = series.next(new Date(from.getTime() - 1)); at && at <= now; at = series.next(at)) {
    if (++count > MAX_PAST_OCCURRENCES) {
      throw new InvalidInput('postFrom', `lies more than ${MAX_PAST_OCCURRENCES} occurrences back`);
    }
  }
}
