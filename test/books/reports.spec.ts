import { expect, it } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { lines, useBooks } from './journal-firm.js';

const books = useBooks('2027-03-15T12:00:00Z');
const csv = async (path) => parse(await books.get(`reports/${path}`));

it('balances each currency apart, in its own minor unit, as of a date', async () => {
  for (const currency of ['USD', 'JPY', 'KWD']) await books.enter('2027-01-31', 1205, { currency });
  await books.enter('2027-02-01', 5, { lines: lines(5, '2100', '1000') });
  expect((await books.get('reports/trial-balance?currency=usd')).currencies).toEqual([
    {
      ...{ currency: 'USD', debit: 1205, credit: 1205 },
      accounts: [
        { account: '1000', name: 'Cash', type: 'asset', debit: 0, credit: 5 },
        { account: '2100', name: 'Accrued liabilities', type: 'liability', debit: 0, credit: 1200 },
        { account: '5000', name: 'Expenses', type: 'expense', debit: 1205, credit: 0 },
      ],
    },
  ]);
  const table = await csv('trial-balance.csv?asOf=2027-01-31');
  expect(table).toHaveLength(10);
  expect(table.filter((row) => row[2] === 'Total').map((row) => row.join())).toEqual([
    'JPY,,Total,,1205,1205',
    'KWD,,Total,,1.205,1.205',
    'USD,,Total,,12.05,12.05',
  ]);
  const stranger = await books.business.workspace();
  expect((await stranger.get('/v1/books/reports/trial-balance')).body.currencies).toEqual([]);
});

it('keeps sums exact beyond what a JSON number holds', async () => {
  await books.enter('2027-01-31', 0, { lines: Array(11).fill(lines(999_999_999_999_999)).flat() });
  expect((await books.get('reports/trial-balance')).currencies[0].debit).toBe('10999999999999989');
  expect((await csv('account-ledger.csv?account=2100&currency=USD')).at(-1).at(-1)).toBe('-109999999999999.89');
  const ledger = await books.list('reports/account-ledger?account=2100&currency=USD&limit=2');
  expect(ledger).toHaveLength(11);
  expect(ledger.at(-1).balance).toBe('-10999999999999989');
});

it('runs a balance by date from an opening one, across pages, and keeps formulas as text', async () => {
  await books.enter('2027-02-28', 30, { memo: '=SUM(A1)' });
  await books.enter('2027-02-01', 200, { memo: '-1, "Müller"\n+2' });
  await books.enter('2027-01-31', 1000);
  await books.enter('2027-03-01', 4);
  await books.enter('2027-02-10', 7, { currency: 'EUR' });
  const query = 'account=2100&currency=USD&from=2027-02-01&to=2027-02-28';
  expect((await books.get(`reports/account-ledger?${query}`)).openingBalance).toBe(-1000);
  expect(await books.list(`reports/account-ledger?${query}&limit=1`)).toMatchObject([
    { date: '2027-02-01', debit: 0, credit: 200, balance: -1200 },
    { date: '2027-02-28', memo: '=SUM(A1)', balance: -1230 },
  ]);
  expect((await csv(`account-ledger.csv?${query}`)).map((row) => row.slice(6))).toEqual([
    ['Memo', 'Debit', 'Credit', 'Balance'],
    ['Opening balance', '', '', '-10.00'],
    [`'-1, "Müller"\n+2`, '0.00', '2.00', '-12.00'],
    [`'=SUM(A1)`, '0.00', '0.30', '-12.30'],
  ]);
});

it('refuses a bad query by its field', async () => {
  for (const [path, field] of [
    ['account-ledger?account=2100', 'currency'],
    ['account-ledger?account=2100&currency=USD&cursor=x', 'cursor'],
    ['account-ledger?account=2100&currency=USD&limit=0', 'limit'],
    ['account-ledger.csv?account=9&currency=USD', 'account'],
    ['account-ledger.csv?account=2100&currency=USD&from=2027-02-01&to=2027-01-01', 'to'],
    ['trial-balance.csv?asOf=31.01.2027', 'asOf'],
  ]) {
    expect(await books.get(`reports/${path}`)).toMatchObject({ status: 400, errors: [{ field }] });
  }
});
