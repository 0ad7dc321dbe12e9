import type { EntityManager } from 'typeorm';
import { InvalidInput, newId } from '#foundation';
import { insertAccounts, readDefaultsAnd } from './accounts.sql.js';
import { DEFAULT_CHART, type AccountRole } from './default-chart.js';

/** One of: a default account's role, any account's code, or its id. */
export interface AccountName {
  role?: AccountRole;
  account?: string;
  accountId?: string;
}

/** Gives an account's id, or refuses `field`. */
export type Chart = (name: AccountName, field: string) => string;

/** Reads the default accounts, which it makes on first use, and those with these codes. */
export async function openChart(tx: EntityManager, now: Date, codes: string[] = []): Promise<Chart> {
  let accounts = await readDefaultsAnd(tx, codes);
  if (!accounts.some(({ role }) => role)) {
    const roles = Object.keys(DEFAULT_CHART) as AccountRole[];
    await insertAccounts(
      tx,
      roles.map((role) => ({ id: newId(now), role, ...DEFAULT_CHART[role] })),
    );
    accounts = await readDefaultsAnd(tx, codes);
  }
  const byRole = new Map(accounts.map(({ role, id }) => [role, id]));
  const byCode = new Map(accounts.map(({ code, id }) => [code, id]));
  return ({ role, account = '', accountId }, field) => {
    const id = accountId ?? (role ? byRole.get(role) : byCode.get(account));
    if (!id) throw new InvalidInput(field, `names ${role ?? account}, which is not in the chart of accounts`);
    return id;
  };
}

/** The chart for entries that people write. Only billing posts to receivables, so that they equal the open invoices. */
export async function openManualChart(tx: EntityManager, now: Date, codes: string[]): Promise<Chart> {
  const chart = await openChart(tx, now, codes);
  return (name, field) => {
    const id = chart(name, field);
    if (id !== chart({ role: 'receivable' }, field)) return id;
    throw new InvalidInput(
      field,
      'is the receivables account, which only billing posts to: add an account of your own',
    );
  };
}
