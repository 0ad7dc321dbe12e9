import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { Journal } from 'tickwork/books';
import { startBusiness } from '../metadata/business.js';

let business, firm, journal, entryId;
const sale = (amount, change = {}) => ({
  ...{ date: '2027-01-10', currency: 'USD', memo: 'Sale', source: { type: 'invoice', id: 'i1' } },
  lines: [
    { role: 'receivable', debit: amount },
    { role: 'revenue', credit: amount },
    { role: 'tax', credit: 0 },
  ],
  ...change,
});
const post = (...entries) => firm.within((tx) => journal.post(tx, entries));
const sql = (text) => firm.within((tx) => tx.query(text));

beforeAll(async () => {
  business = await startBusiness('2027-03-15T12:00:00Z');
  journal = business.app.get(Journal);
});
beforeEach(async () => {
  firm = await business.workspace();
  [entryId] = await post(sale(100));
});
afterAll(() => business.stop());

const header = (id) => `INSERT INTO books.journal_entries (id, date, currency, memo, source_type, source_id, posted_at)
  VALUES ('${id}', '2027-01-10', 'USD', '', '', '', now())`;
const CASH = `(SELECT id FROM books.accounts WHERE role = 'cash')`;
const lines = (id, amounts, { first = 1, date = '2027-01-10', currency = 'USD', account = CASH } = {}) =>
  `INSERT INTO books.journal_lines (entry_id, position, amount, date, currency, account_id) VALUES ${amounts
    .map((amount, n) => `('${id}', ${first + n}, ${amount}, '${date}', '${currency}', ${account})`)
    .join()}`;
const entry = (amounts, options, id = randomUUID()) => `WITH entry AS (${header(id)}) ${lines(id, amounts, options)}`;

it('posts by role, leaves out what is zero, and reverses once', async () => {
  expect(await post(sale(0), sale(5))).toEqual([null, expect.any(String)]);
  const reverse = () => firm.within((tx) => journal.reverse(tx, [{ entryId, date: '2027-02-01' }]));
  const [id] = await reverse();
  expect(await firm.within((tx) => journal.get(tx, id))).toMatchObject({
    ...{ date: '2027-02-01', reverses: entryId, source: { type: 'invoice', id: 'i1' } },
    lines: [
      { account: '1100', debit: 0, credit: 100 },
      { account: '4000', debit: 100, credit: 0 },
    ],
  });
  await expect(reverse()).rejects.toThrow('already been reversed');
});

it('has the database refuse an entry that is unbalanced, empty or unlike its lines', async () => {
  await sql(entry([5, -5]));
  await expect(sql(entry([5, -4]))).rejects.toThrow('must balance');
  await expect(sql(header(randomUUID()))).rejects.toThrow('needs its lines');
  await expect(sql(lines(randomUUID(), [5, -5]))).rejects.toThrow('posted with it');
  await expect(sql(entry([5, -5], { date: '2026-01-10' }))).rejects.toThrow('posted with it');
  await expect(sql(entry([5, -5], { currency: 'EUR' }))).rejects.toThrow('posted with it');
  await expect(sql(entry([5, -5], { account: `'${randomUUID()}'` }))).rejects.toThrow('must name an account');
});

it('has the database refuse any change to a posted entry', async () => {
  for (const first of [-1, 1, 3]) {
    await expect(sql(lines(entryId, [5, -5], { first }))).rejects.toThrow(/posted with it|duplicate key/);
  }
  for (const table of ['books.journal_entries', 'books.journal_lines']) {
    for (const change of [`UPDATE ${table} SET currency = 'EUR'`, `DELETE FROM ${table}`, `TRUNCATE ${table}`]) {
      await expect(sql(change)).rejects.toThrow('permission denied');
      await expect(business.sql(change)).rejects.toThrow('cannot be changed');
    }
  }
});

it('has the database refuse a closed period', async () => {
  await sql(`INSERT INTO books.closings (open_from) VALUES ('2027-02-01')`);
  await expect(sql(entry([5, -5]))).rejects.toThrow('The period is closed');
  await expect(post(sale(1, { date: '2027-02-01' }), sale(1, { date: '2027-01-31' }))).rejects.toThrow(
    'POST /v1/books/periods/2027-01/reopen',
  );
  expect(await post(sale(1, { date: '2027-02-01' }))).toEqual([expect.any(String)]);
});
