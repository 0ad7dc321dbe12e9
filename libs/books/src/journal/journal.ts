import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { chunks, Clock, Conflict, InvalidInput, newId, NotFound, pageById, requireId, type Page } from '#foundation';
import { openChart } from '../accounts/chart.js';
import { PeriodClosed } from '../periods/period-closed.js';
import type { EntryQuery, JournalEntry } from './entry.js';
import { insertEntries, listEntries, readEntryRows, type EntryRow } from './journal.sql.js';
import { balancedLines, codesIn, type Posting, type Reversal } from './posting.js';
import { violationOf } from './violation.js';

const ENTRIES_PER_STATEMENT = 2000;

/** Appends no events: the record that an entry is for announces it. A closed period throws `PeriodClosed`. */
@Injectable()
export class Journal {
  constructor(private readonly clock: Clock) {}

  /** Answers with the entries' ids, in order. An entry whose lines are all zero is not posted, and gets null. */
  async post(tx: EntityManager, postings: readonly Posting[]): Promise<(string | null)[]> {
    if (postings.length === 0) return [];
    const now = this.clock.now();
    const chart = await openChart(tx, now, [...new Set(postings.flatMap(({ lines }) => codesIn(lines)))]);
    const entries = postings.map((posting) => {
      const lines = balancedLines(posting.lines, chart);
      return lines.length > 0 ? { ...posting, id: newId(now), lines } : null;
    });
    await this.insert(
      tx,
      entries.filter((entry) => entry !== null),
    );
    return entries.map((entry) => entry?.id ?? null);
  }

  /** Posts the mirror image of each entry, with the same source, and answers with the new ids. Each only once. */
  async reverse(tx: EntityManager, reversals: readonly Reversal[]): Promise<string[]> {
    if (reversals.length === 0) return [];
    const ids = reversals.map(({ entryId }) => requireId('journal entry', entryId));
    const originals = new Map((await readEntryRows(tx, ids)).map((entry) => [entry.id, entry]));
    const entries = reversals.map(({ entryId, date, memo }) => {
      const original = originals.get(entryId.toLowerCase());
      if (!original) throw new NotFound('journal entry', entryId);
      if (date < original.date) throw new InvalidInput('date', `must not be before the entry's own, ${original.date}`);
      const lines = original.lines.map(({ accountId, amount }) => ({ accountId, amount: -amount }));
      const id = newId(this.clock.now());
      return { ...original, id, date, memo: memo ?? `Reversal: ${original.memo}`, reverses: entryId, lines };
    });
    await this.insert(tx, entries);
    return entries.map(({ id }) => id);
  }

  async get(tx: EntityManager, id: string): Promise<JournalEntry> {
    const [entry] = await listEntries(tx, { id: requireId('journal entry', id) }, null, 1);
    if (!entry) throw new NotFound('journal entry', id);
    return entry;
  }

  /** In the order of posting. */
  list(tx: EntityManager, query: EntryQuery = {}): Promise<Page<JournalEntry>> {
    return pageById(query, (afterId, count) => listEntries(tx, query, afterId, count));
  }

  private async insert(tx: EntityManager, entries: EntryRow[]): Promise<void> {
    try {
      for (const chunk of chunks(entries, ENTRIES_PER_STATEMENT)) await insertEntries(tx, chunk, this.clock.now());
    } catch (error) {
      const closed = violationOf('period_is_open', error);
      if (closed) throw new PeriodClosed(closed.detail);
      throw violationOf('one_reversal_per_entry', error) ? new Conflict('The entry has already been reversed') : error;
    }
  }
}
