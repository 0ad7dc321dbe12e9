import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import { localDate } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput } from '#foundation';
import { isMonth, NOT_A_MONTH } from '../journal/fields.js';
import { monthOf, monthStart } from './months.js';
import type { AccountingPeriod, Closing } from './period.js';
import { holdPostings, readClosedThrough, storeOpenFrom } from './periods.sql.js';
import { ScheduledWork } from './scheduled-work.js';

const EARLIEST_ZONE = 'Pacific/Kiritimati';

/** Periods are calendar months. Those that are closed always come before those that are open. */
@Injectable()
export class Periods {
  constructor(
    private readonly work: ScheduledWork,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  async closing(tx: EntityManager): Promise<Closing> {
    return { closedThrough: await readClosedThrough(tx) };
  }

  async get(tx: EntityManager, period: string): Promise<AccountingPeriod> {
    const state = (await isClosed(tx, period)) ? 'closed' : 'open';
    return { period, state, outstanding: await this.work.outstandingBefore(tx, monthStart(period, 1)) };
  }

  /** Closes this month and every earlier one. */
  async close(tx: EntityManager, period: string): Promise<Closing> {
    await holdPostings(tx);
    const { state, outstanding } = await this.get(tx, period);
    if (state === 'closed') return this.closing(tx);
    if (period >= monthOf(localDate(this.clock.now(), EARLIEST_ZONE))) {
      throw new Conflict(`The period ${period} cannot be closed before it has ended`);
    }
    if (outstanding.length > 0) {
      throw new Conflict(`The period ${period} cannot be closed while scheduled work for it is outstanding`, {
        outstanding,
      });
    }
    return this.openFrom(tx, monthStart(period, 1), 'accounting-period.closed', period);
  }

  /** Reopens this month and every later one. */
  async reopen(tx: EntityManager, period: string): Promise<Closing> {
    await holdPostings(tx);
    if (!(await isClosed(tx, period))) return this.closing(tx);
    return this.openFrom(tx, monthStart(period), 'accounting-period.reopened', period);
  }

  private async openFrom(tx: EntityManager, date: string, type: string, period: string): Promise<Closing> {
    await storeOpenFrom(tx, date);
    await this.ledger.append(tx, [{ type, data: { period } }]);
    return this.closing(tx);
  }
}

async function isClosed(tx: EntityManager, period: string): Promise<boolean> {
  if (!isMonth(period)) throw new InvalidInput('period', NOT_A_MONTH);
  return period <= ((await readClosedThrough(tx)) ?? '');
}
