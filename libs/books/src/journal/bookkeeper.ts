import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, newId } from '#foundation';
import { openManualChart } from '../accounts/chart.js';
import type { EntryLine, JournalEntry, NewEntry, NewReversal } from './entry.js';
import { Journal } from './journal.js';
import { balancedLines, codesIn, type Posting, type PostingLine } from './posting.js';

const OWN_SOURCES = ['manual', 'recurring-entry', 'spread'];

/** Posts the entries that people write, by hand or on a schedule, each with its event. */
@Injectable()
export class Bookkeeper {
  constructor(
    private readonly journal: Journal,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  async enter(tx: EntityManager, { date, currency, memo, lines }: NewEntry): Promise<JournalEntry> {
    const source = { type: 'manual', id: newId(this.clock.now()) };
    const [id] = await this.post(tx, [{ date, currency, memo, source, lines: await this.check(tx, lines) }]);
    return this.journal.get(tx, id!);
  }

  async correct(tx: EntityManager, entryId: string, { date, memo }: NewReversal): Promise<JournalEntry> {
    const entry = await this.journal.get(tx, entryId);
    if (!OWN_SOURCES.includes(entry.source.type)) {
      throw new Conflict(`This entry belongs to ${entry.source.type} ${entry.source.id}: correct it through billing`);
    }
    const [id] = await this.reverse(tx, [{ ...entry, date: date ?? entry.date, entryId: entry.id, memo }]);
    return this.journal.get(tx, id!);
  }

  /** The lines with their accounts' ids, which outlast a change of code. */
  async check(tx: EntityManager, lines: EntryLine[]): Promise<PostingLine[]> {
    const n = lines.findIndex(({ debit, credit }) => !debit === !credit);
    if (n >= 0) throw new InvalidInput(`lines.${n}`, 'must have either a debit or a credit above zero');
    const chart = await openManualChart(tx, this.clock.now(), codesIn(lines));
    return balancedLines(lines, chart).map(({ accountId, amount }) => ({ accountId, debit: amount }));
  }

  async post(tx: EntityManager, postings: Posting[]): Promise<(string | null)[]> {
    const ids = await this.journal.post(tx, postings);
    await this.announce(tx, ids, postings);
    return ids;
  }

  async reverse(tx: EntityManager, reversals: (Announced & { entryId: string; memo?: string })[]): Promise<string[]> {
    const ids = await this.journal.reverse(tx, reversals);
    await this.announce(tx, ids, reversals);
    return ids;
  }

  private announce(tx: EntityManager, ids: (string | null)[], entries: Announced[]): Promise<void> {
    const events = entries.map(({ date, currency, source, entryId: reverses = null }, n) => ({
      type: 'journal-entry.posted',
      data: { entryId: ids[n], date, currency, source, reverses },
    }));
    return this.ledger.append(
      tx,
      events.filter(({ data }) => data.entryId),
    );
  }
}

/** `entryId` is the entry that it reverses. */
type Announced = Pick<Posting, 'date' | 'currency' | 'source'> & { entryId?: string };
