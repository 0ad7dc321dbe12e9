import { expect, it } from '@jest/globals';
import { Journal, Periods } from 'tickwork/books';
import { lines, useBooks } from './journal-firm.js';

const books = useBooks('2027-03-15T12:00:00Z');
const ENTRY = { date: '2027-01-31', memo: 'Rent', currency: 'USD', lines: lines(100) };
const SALE = {
  ...{ ...ENTRY, source: { type: 'invoice', id: 'i1' } },
  lines: [
    { role: 'receivable', debit: 5 },
    { role: 'revenue', credit: 5 },
  ],
};
const sell = (tx) => books.business.app.get(Journal).post(tx, [SALE]);
const recur = (expression, timeZone) =>
  books.create('recurring-entries', { ...ENTRY, date: undefined, timing: { kind: 'cron', expression, timeZone } });

it('starts with a default chart, whose roles follow a change of code', async () => {
  expect((await books.post('accounts', { code: '4000', name: 'Mine', type: 'asset' })).status).toBe(409);
  await books.create('accounts', { code: '0500', name: 'Land', type: 'asset' });
  const chart = await books.list('accounts?limit=4');
  expect(chart).toHaveLength(15);
  expect(chart.slice(0, 2)).toMatchObject([{ code: '0500', role: null }, { role: 'cash' }]);
  const path = `/v1/books/accounts/${chart.find(({ role }) => role === 'revenue').id}`;
  expect((await books.firm.patch(path, { code: '1000' })).status).toBe(409);
  expect((await books.firm.patch(path, { code: '8400' })).body).toMatchObject({ code: '8400', name: 'Revenue' });
  const [id] = await books.firm.within(sell);
  expect((await books.get(`journal-entries/${id}`)).lines[1]).toEqual({ account: '8400', debit: 0, credit: 5 });
  expect((await books.post(`journal-entries/${id}/reverse`)).body.detail).toMatch('through billing');
  const stranger = await books.business.workspace();
  for (const own of [path, `/v1/books/journal-entries/${id}`]) expect((await stranger.get(own)).status).toBe(404);
});

it('refuses a bad entry, naming the field and the cause', async () => {
  for (const [change, detail] of [
    [{ lines: [lines(100)[0], lines(99)[1]] }, 'lines must balance, but debits exceed credits by 1'],
    [{ lines: lines(0) }, 'lines.0 must have either a debit or a credit'],
    [{ lines: [{ account: '5000', debit: 1, credit: 1 }] }, 'lines.0 must have either a debit or a credit'],
    [{ lines: lines(1.5) }, 'lines.0.debit must be a whole number'],
    [{ lines: lines(1, '5000', '9') }, 'lines.1.account names 9, which is not in the chart'],
    [{ lines: lines(1, '1100') }, 'lines.0.account is the receivables account'],
    [{ date: '2027-02-29' }, 'date must be a day'],
  ]) {
    const { body } = await books.post('journal-entries', { ...ENTRY, ...change });
    expect(body).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
  }
  expect(await books.list('journal-entries')).toEqual([]);
});

it('corrects an entry of a closed month by a reversal in an open one, once', async () => {
  const { id } = await books.enter('2027-01-31', 100);
  expect((await books.post('periods/2027-02/close')).body).toEqual({ closedThrough: '2027-02' });
  const reverse = (body?) => books.post(`journal-entries/${id}/reverse`, body);
  expect((await reverse()).body).toMatchObject({ status: 409, period: '2027-01' });
  const { body: reversal } = await reverse({ date: '2027-03-01' });
  expect(reversal).toMatchObject({ reverses: id, memo: 'Reversal: Rent', lines: [{ credit: 100 }, { debit: 100 }] });
  expect((await reverse({ date: '2027-03-01' })).status).toBe(409);
  expect(await books.list('journal-entries?to=2027-02-28')).toMatchObject([{ id, reversedBy: reversal.id }]);
  expect(await books.events('journal-entry.posted')).toMatchObject([{ entryId: id }, { reverses: id }]);
});

it('closes only months that have ended, and reopens from a month on', async () => {
  expect((await books.post('periods/2027-03/close')).body.detail).toMatch('before it has ended');
  expect((await books.post('periods/2027-13/close')).status).toBe(400);
  await books.post('periods/2027-02/close');
  expect((await books.post('periods/2026-12/close')).body).toEqual({ closedThrough: '2027-02' });
  expect((await books.post('periods/2027-01/reopen')).body).toEqual({ closedThrough: '2026-12' });
  expect((await books.post('periods/2027-05/reopen')).body).toEqual({ closedThrough: '2026-12' });
  await books.enter('2027-01-01', 1);
  expect(await books.events('accounting-period.closed')).toEqual([{ period: '2027-02' }]);
  expect(await books.events('accounting-period.reopened')).toEqual([{ period: '2027-01' }]);
});

it('lists the work of the month in each record’s own zone, and closes when it is done', async () => {
  const western = await recur('0 23 L * *', 'America/Los_Angeles');
  await recur('0 0 1 * *', 'Pacific/Auckland');
  const subscription = await books.create('subscriptions', {
    ...{ customer: { ref: 'c1', name: 'Acme' }, currency: 'USD', interval: 'P1M', start: '2027-03-20T09:00:00' },
    lines: [{ description: 'Seats', quantity: 1, unitAmount: 100 }],
  });
  books.business.clock.set('2027-04-01T01:00:00Z');
  expect((await books.post('periods/2027-03/close')).body).toMatchObject({
    status: 409,
    outstanding: [{ handler: 'books.prepare-billing', owner: { id: subscription.id } }, { owner: { id: western.id } }],
  });
  await books.business.returnAt('2027-04-01T06:00:00Z');
  expect((await books.post('periods/2027-03/close')).status).toBe(200);
});

it('does not close over work that a long list of the next month’s hides', async () => {
  await recur('0 23 L * *', 'America/Los_Angeles');
  for (let n = 0; n < 100; n++) await recur('0 0 1 * *', 'Pacific/Auckland');
  books.business.clock.set('2027-04-02T00:00:00Z');
  expect((await books.post('periods/2027-03/close')).status).toBe(409);
});

it('makes a close wait for a posting under way', async () => {
  const commit = await books.firm.uncommitted(sell);
  const closing = books.post('periods/2027-01/close');
  await books.business.someoneWaitsForALock();
  await commit();
  expect((await closing).status).toBe(200);
});

it('makes a posting wait for a close under way, and then refuses it', async () => {
  const commit = await books.firm.uncommitted((tx) => books.business.app.get(Periods).close(tx, '2027-01'));
  const posting = books.post('journal-entries', ENTRY);
  await books.business.someoneWaitsForALock();
  await commit();
  expect((await posting).body).toMatchObject({ status: 409, period: '2027-01' });
});
