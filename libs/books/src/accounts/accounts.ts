import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, newId, NotFound, pageById, requireId, type Page, type PageRequest } from '#foundation';
import { violationOf } from '../journal/violation.js';
import type { Account, AccountChange, NewAccount } from './account.js';
import { insertAccounts, listAccounts, readAccount, updateAccount } from './accounts.sql.js';
import { openChart } from './chart.js';

const codeTaken = (code?: string): Conflict => new Conflict(`Another account has the code ${code}`);

@Injectable()
export class Accounts {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  async create(tx: EntityManager, { code, name, type }: NewAccount): Promise<Account> {
    const now = this.clock.now();
    // The defaults come first, so that their codes are never taken.
    await openChart(tx, now);
    const [account] = await insertAccounts(tx, [{ id: newId(now), code, name, type, role: null }]);
    if (!account) throw codeTaken(code);
    return this.announce(tx, 'ledger-account.created', account);
  }

  async change(tx: EntityManager, id: string, change: AccountChange): Promise<Account> {
    await updateAccount(tx, requireId('account', id), change).catch((error: unknown) => {
      throw violationOf('one_account_per_code', error) ? codeTaken(change.code) : error;
    });
    return this.announce(tx, 'ledger-account.updated', await this.get(tx, id));
  }

  async get(tx: EntityManager, id: string): Promise<Account> {
    const account = await readAccount(tx, requireId('account', id));
    if (!account) throw new NotFound('account', id);
    return account;
  }

  /** In order of their codes. */
  async list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Account>> {
    await openChart(tx, this.clock.now());
    return pageById(page, (afterId, count) => listAccounts(tx, afterId, count));
  }

  private async announce(tx: EntityManager, type: string, account: Account): Promise<Account> {
    await this.ledger.append(tx, [{ type, data: { accountId: account.id, code: account.code, name: account.name } }]);
    return account;
  }
}
