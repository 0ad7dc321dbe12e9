import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, InvalidInput, newId, NotFound, pageById, requireId, type Page, type PageRequest } from '#foundation';
import { openManualChart } from '../accounts/chart.js';
import { monthStart, startOfDay } from '../periods/months.js';
import { amountAfter } from './instalments.js';
import { PostInstalmentsHandler } from './post-instalments.handler.js';
import type { NewSpread, Spread } from './spread.js';
import { insertSpread, listSpreads, markStopped, type SpreadRow } from './spreads.sql.js';

const toSpread = (row: SpreadRow): Spread => ({ ...row, postedAmount: amountAfter(row, row.postedMonths) });

@Injectable()
export class Spreads {
  constructor(
    private readonly schedules: Schedules,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Saves the spread and its schedule together. */
  async create(tx: EntityManager, input: NewSpread): Promise<Spread> {
    const createdAt = this.clock.now();
    const id = newId(createdAt);
    const { debitAccount, creditAccount } = input;
    if (debitAccount === creditAccount) throw new InvalidInput('creditAccount', 'must differ from debitAccount');
    const chart = await openManualChart(tx, createdAt, [debitAccount, creditAccount]);
    const debitAccountId = chart({ account: debitAccount }, 'debitAccount');
    const creditAccountId = chart({ account: creditAccount }, 'creditAccount');

    const timeZone = input.timeZone ?? 'UTC';
    const start = monthStart(input.firstMonth);
    const { id: scheduleId } = await this.schedules.create(tx, PostInstalmentsHandler, {
      owner: { type: 'spread', id },
      timing: { kind: 'rrule', rule: `FREQ=MONTHLY;BYMONTHDAY=-1;COUNT=${input.months}`, start, timeZone },
      from: startOfDay(start, timeZone),
    });
    await insertSpread(tx, { ...input, id, debitAccountId, creditAccountId, timeZone, scheduleId, createdAt });
    await this.ledger.append(tx, [{ type: 'spread.created', data: { spreadId: id } }]);
    return this.get(tx, id);
  }

  /** What has been posted stays, and the rest stays in the account that it was to leave. */
  async stop(tx: EntityManager, id: string): Promise<Spread> {
    ({ id } = await this.get(tx, id));
    if (await markStopped(tx, id, this.clock.now())) {
      await this.schedules.removeByOwner(tx, { type: 'spread', id });
      await this.ledger.append(tx, [{ type: 'spread.stopped', data: { spreadId: id } }]);
    }
    return this.get(tx, id);
  }

  async get(tx: EntityManager, id: string): Promise<Spread> {
    const [row] = await listSpreads(tx, { id: requireId('spread', id) }, 1);
    if (!row) throw new NotFound('spread', id);
    return toSpread(row);
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Spread>> {
    return pageById(page, async (afterId, count) => (await listSpreads(tx, { afterId }, count)).map(toSpread));
  }
}
