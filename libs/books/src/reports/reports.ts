import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, DEFAULT_PAGE_SIZE, groupBy, InvalidInput } from '#foundation';
import { openChart } from '../accounts/chart.js';
import { csvHeader, csvRows, type Cell } from './csv.js';
import { fromCursor, toCursor } from './ledger-cursor.js';
import { toSum } from './report.js';
import type { LedgerPage, LedgerPageQuery, LedgerQuery, TrialBalance, TrialBalanceQuery } from './report.js';
import { readBalances, readLedger, scanLedger, type LedgerRange } from './reports.sql.js';

const debitOf = (amount: bigint): bigint => (amount > 0n ? amount : 0n);
const creditOf = (amount: bigint): bigint => debitOf(-amount);

@Injectable()
export class Reports {
  constructor(private readonly clock: Clock) {}

  async trialBalance(tx: EntityManager, query: TrialBalanceQuery = {}): Promise<TrialBalance> {
    const byCurrency = groupBy(await readBalances(tx, query), ({ currency }) => currency);
    const currencies = [...byCurrency].map(([currency, found]) => {
      let [debits, credits] = [0n, 0n];
      const accounts = found.map(({ account, name, type, balance }) => {
        const [debit, credit] = [debitOf(BigInt(balance)), creditOf(BigInt(balance))];
        debits += debit;
        credits += credit;
        return { account, name, type, debit: toSum(debit), credit: toSum(credit) };
      });
      return { currency, accounts, debit: toSum(debits), credit: toSum(credits) };
    });
    return { asOf: query.asOf ?? null, currencies };
  }

  async *trialBalanceCsv(tx: EntityManager, query: TrialBalanceQuery = {}): AsyncGenerator<string> {
    yield csvHeader(['Currency', 'Account', 'Name', 'Type', 'Debit', 'Credit']);
    for (const { currency, accounts, debit, credit } of (await this.trialBalance(tx, query)).currencies) {
      const lines = [...accounts, { account: null, name: 'Total', type: null, debit, credit }];
      yield csvRows(
        lines.map((line) => [currency, line.account, line.name, line.type, BigInt(line.debit), BigInt(line.credit)]),
        currency,
      );
    }
  }

  async ledger(tx: EntityManager, query: LedgerPageQuery): Promise<LedgerPage> {
    const { cursor, limit = DEFAULT_PAGE_SIZE } = query;
    const after = cursor === undefined ? undefined : fromCursor(cursor);
    const [opening, ...found] = await readLedger(tx, await this.rangeOf(tx, query), after, limit + 1);
    let balance = after?.balance ?? BigInt(opening.amount);
    const openingBalance = toSum(balance);
    const data = found.slice(0, limit).map((line) => {
      const amount = BigInt(line.amount);
      balance += amount;
      const { date, entryId, memo, sourceType: type, sourceId: id } = line;
      const [debit, credit] = [Number(debitOf(amount)), Number(creditOf(amount))];
      return { date, entryId, memo, source: { type, id }, debit, credit, balance: toSum(balance) };
    });
    const nextCursor = found.length > limit ? toCursor({ ...found[limit - 1]!, balance }) : null;
    return { openingBalance, data, nextCursor };
  }

  async *ledgerCsv(tx: EntityManager, query: LedgerQuery): AsyncGenerator<string> {
    const { account, currency, from = null } = query;
    const range = await this.rangeOf(tx, query);
    yield csvHeader([
      'Date',
      'Account',
      'Currency',
      'Entry',
      'Source',
      'Source id',
      'Memo',
      'Debit',
      'Credit',
      'Balance',
    ]);
    let balance = 0n;
    for await (const batch of scanLedger(tx, range)) {
      const lines = batch.map((line): Cell[] => {
        const amount = BigInt(line.amount);
        balance += amount;
        const { date, entryId, sourceType, sourceId, memo } = line;
        if (!entryId) return [from, account, currency, null, null, null, 'Opening balance', null, null, balance];
        return [
          date,
          account,
          currency,
          entryId,
          sourceType,
          sourceId,
          memo,
          debitOf(amount),
          creditOf(amount),
          balance,
        ];
      });
      yield csvRows(lines, currency);
    }
  }

  private async rangeOf(tx: EntityManager, { account, currency, from, to }: LedgerQuery): Promise<LedgerRange> {
    if (from && to && to < from) throw new InvalidInput('to', 'must not be before from');
    const chart = await openChart(tx, this.clock.now(), [account]);
    return { accountId: chart({ account }, 'account'), currency, from, to };
  }
}
