import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { Subscriptions } from 'tickwork/books';
import { Schedules } from 'tickwork/scheduling';
import { startBusiness } from '../metadata/business.js';

let business, firm, schedules;
beforeEach(async () => {
  business = await startBusiness('2027-01-15T12:00:00Z');
  firm = await business.workspace();
  schedules = business.app.get(Schedules);
});
afterEach(() => business.stop());

const MONTHLY = {
  customer: { ref: 'c1', name: 'Acme' },
  currency: 'USD',
  lines: [
    { description: 'Seats', quantity: 3, unitAmount: 1999 },
    { description: 'Support', quantity: 1, unitAmount: 500 },
  ],
  interval: 'P1M',
  start: '2026-01-31T09:00:00',
};
const subscribe = (change) => firm.create('/v1/books/subscriptions', { ...MONTHLY, ...change });
const invoicesOf = ({ id }) => firm.list(`/v1/books/invoices?subscriptionId=${id}&limit=5`);
const periodsOf = async (subscription) =>
  (await invoicesOf(subscription)).map((invoice) => `${invoice.periodStart}/${invoice.periodEnd}`);

it('bills each month since 31 January of last year, on the right days, with a run and an event for each', async () => {
  const subscription = await subscribe();
  const runs = await business.driver.runDue();
  const days = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].map(
    (day, n) => `2026-${String(n + 1).padStart(2, '0')}-${day}`,
  );
  expect(await invoicesOf(subscription)).toMatchObject(
    days.map((periodStart, n) => ({
      periodStart,
      periodEnd: days[n + 1] ?? '2027-01-31',
      total: 6497,
      state: 'draft',
      lines: MONTHLY.lines,
    })),
  );
  expect(runs.filter((run) => run.scheduleId === subscription.scheduleId)).toMatchObject(
    Array(12).fill({ state: 'succeeded', result: { invoices: 1 } }),
  );
  expect(await firm.list('/v1/events?type=invoice.prepared')).toHaveLength(12);
  expect((await firm.get(`/v1/books/subscriptions/${subscription.id}`)).body).toEqual({
    ...subscription,
    billedThrough: '2027-01-31',
  });
});

it('bills at the local time of its own zone, and a trigger brings nothing forward', async () => {
  const subscription = await subscribe({ start: '2027-02-01T09:00:00', timeZone: 'Pacific/Auckland' });
  business.clock.set('2027-01-31T19:59:59Z');
  await firm.within((tx) => schedules.trigger(tx, subscription.scheduleId));
  await business.driver.runDue();
  expect(await periodsOf(subscription)).toEqual([]);
  await business.driver.advance('PT1S');
  expect(await periodsOf(subscription)).toEqual(['2027-02-01/2027-03-01']);
});

it.each([
  ['2026-11-30', ['2026-11-30/2026-12-31', '2026-12-31/2027-01-31']],
  ['2026-12-01', ['2026-12-31/2027-01-31']],
  ['2027-01-15', []],
])('bills the periods that start on or after a billFrom of %s', async (billFrom, periods) => {
  const subscription = await subscribe({ billFrom, timeZone: 'America/Los_Angeles' });
  await business.driver.runDue();
  expect(await periodsOf(subscription)).toEqual(periods);
});

it('leaves no hole when runs are lost, and doubles nothing when there are extra ones', async () => {
  const subscription = await subscribe({ start: '2027-01-31T09:00:00' });
  await firm.within((tx) => schedules.change(tx, subscription.scheduleId, { catchUp: 'none' }));
  await business.returnAt('2027-03-30T00:00:00Z');
  expect(await periodsOf(subscription)).toEqual([]);
  await business.returnAt('2027-03-31T09:00:00Z');
  await firm.within((tx) => schedules.trigger(tx, subscription.scheduleId));
  await business.driver.runDue();
  expect(await periodsOf(subscription)).toEqual([
    '2027-01-31/2027-02-28',
    '2027-02-28/2027-03-31',
    '2027-03-31/2027-04-30',
  ]);
});

it('keeps its periods whole when a clock change pushes a run past midnight', async () => {
  const subscription = await subscribe({ interval: 'P1D', start: '2027-03-26T23:30:00', timeZone: 'America/Nuuk' });
  await business.returnAt('2027-03-29T12:00:00Z');
  expect(await periodsOf(subscription)).toEqual([
    '2027-03-26/2027-03-27',
    '2027-03-27/2027-03-28',
    '2027-03-28/2027-03-29',
  ]);
});

it('bills a batch exactly, each subscription in its own workspace', async () => {
  const amounts = [1, 999_999_999_999_999, 0];
  const start = '2027-01-01T00:00:00';
  const ours = await Promise.all(
    amounts.map((unitAmount) => subscribe({ start, lines: [{ description: 'Plan', quantity: 1, unitAmount }] })),
  );
  const other = await business.workspace();
  await other.create('/v1/books/subscriptions', { ...MONTHLY, start });
  await business.driver.runDue();
  expect(await Promise.all(ours.map(invoicesOf))).toMatchObject(amounts.map((total) => [{ total }]));
  expect(await other.list('/v1/books/invoices')).toMatchObject([{ total: 6497 }]);
  expect((await other.get(`/v1/books/subscriptions/${ours[0].id}`)).status).toBe(404);
});

it('leaves no schedule and no event when its transaction rolls back', async () => {
  const failing = firm.within(async (tx) => {
    await business.app.get(Subscriptions).create(tx, MONTHLY);
    throw new Error('Changed my mind');
  });
  await expect(failing).rejects.toThrow('Changed my mind');
  expect([(await firm.within((tx) => schedules.list(tx))).data, await firm.list('/v1/events')]).toEqual([[], []]);
});

it('refuses a bad subscription with the field at fault', async () => {
  for (const [change, field] of [
    [{ interval: 'PT1H' }, 'interval'],
    [{ interval: 'P0D' }, 'interval'],
    [{ start: '2026-02-30T09:00:00' }, 'start'],
    [{ start: '2026-01-31T09:00:00Z' }, 'start'],
    [{ start: '0202-01-31T09:00:00' }, 'start'],
    [{ start: '9999-12-31T09:00:00' }, 'start'],
    [{ timeZone: 'Mars/Olympus' }, 'timeZone'],
    [{ billFrom: '2026-02-30' }, 'billFrom'],
    [{ customer: undefined }, 'customer'],
    [{ lines: [{ description: 'Plan', quantity: 1, unitAmount: 9.99 }] }, 'lines.0.unitAmount'],
    [{ lines: [{ description: 'Plan', quantity: 2, unitAmount: 5e14 }] }, 'lines'],
  ]) {
    const { body } = await firm.post('/v1/books/subscriptions', { ...MONTHLY, ...change });
    expect(body).toMatchObject({ status: 400, errors: [{ field }] });
  }
  expect(await firm.list('/v1/books/subscriptions')).toEqual([]);
});
