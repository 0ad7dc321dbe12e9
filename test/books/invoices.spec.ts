import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { InvoicePayments, Subscriptions } from 'tickwork/books';
import { Runs, Schedules } from 'tickwork/scheduling';
import { startBusiness } from '../metadata/business.js';

let business,
  firm,
  year = 2026;
beforeAll(async () => {
  business = await startBusiness('2027-01-01T12:00:00Z');
});
afterAll(() => business.stop());
// One service serves every test: each has a workspace and a year of its own.
beforeEach(async () => {
  year++;
  business.clock.set(`${year}-04-01T12:00:00Z`);
  firm = await business.workspace();
});

const day = (date) => `${year}-${date}`;
const goTo = async (date) => {
  await business.returnAt(`${day(date)}T12:00:00Z`);
};
const plan = (unitAmount, more = {}) => [{ description: 'Plan', quantity: 1, unitAmount, ...more }];
const input = (change) => ({
  customer: { ref: 'c1', name: 'Acme' },
  currency: 'EUR',
  lines: plan(3000),
  interval: 'P1M',
  start: `${day('04-01')}T09:00:00`,
  autoIssue: true,
  ...change,
});
const made = [];
async function subscribe(change) {
  const subscription = await firm.create('/v1/books/subscriptions', input(change));
  made.push([firm, subscription.id]);
  await business.driver.runDue();
  return subscription;
}
afterEach(async () => {
  for (const [owner, id] of made.splice(0))
    await owner.within((tx) => business.app.get(Schedules).removeByOwner(tx, { type: 'subscription', id }));
});
async function act(path, body) {
  const answer = await firm.post(`/v1/books/${path}`, body);
  if (answer.status > 201) throw new Error(`${answer.status}: ${answer.body.detail}`);
  return answer.body;
}
const invoices = () => firm.list('/v1/books/invoices');
const totals = async () =>
  (await invoices()).map(({ periodStart, periodEnd, total }) => [periodStart.slice(5), periodEnd.slice(5), total]);
const events = async (type) => (await firm.list(`/v1/events?type=${type}`)).map(({ data }) => data);
const runs = async (filter) => (await firm.within((tx) => business.app.get(Runs).list(tx, filter))).data;
const balances = async () =>
  Object.fromEntries(
    (
      await business.sql(
        `SELECT role, sum(amount)::int AS sum FROM books.journal_lines l JOIN books.accounts a ON a.id = account_id
       WHERE l.workspace_id = $1 GROUP BY role`,
        [firm.id],
      )
    ).map(({ role, sum }) => [role, sum]),
  );
const money = (amount, reference = 'bank-1') => ({ amount, reference, currency: 'EUR' });

it('issues at once, with a number, a due date, tax for each rate, an entry and an event', async () => {
  await subscribe({
    paymentTermsDays: 14,
    lines: [...plan(25, { taxRate: 10 }), ...plan(20, { taxRate: 10 }), ...plan(10_000, { taxRate: 8.875 })],
  });
  expect(await invoices()).toMatchObject([
    {
      number: 1,
      state: 'issued',
      issuedOn: day('04-01'),
      dueOn: day('04-15'),
      tax: 893,
      total: 10_938,
      balance: 10_938,
    },
  ]);
  expect(await balances()).toEqual({ receivable: 10_938, revenue: -10_045, tax: -893 });
  expect(await events('invoice.issued')).toMatchObject([{ number: 1, total: 10_938 }]);
});

it('issues a draft once, and voids by reversal', async () => {
  const { id: subscription } = await subscribe({ autoIssue: false });
  const [{ id }] = await invoices();
  expect(await balances()).toEqual({});
  await expect(act(`invoices/${id}/payments`, money(1))).rejects.toThrow('409');
  await expect(act(`invoices/${id}/issue`, { date: day('04-02') })).rejects.toThrow(
    '400: date must not be after today',
  );
  const answers = await Promise.all([1, 2].map(() => firm.post(`/v1/books/invoices/${id}/issue`)));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  expect((await (await business.workspace()).post(`/v1/books/invoices/${id}/void`)).status).toBe(404);
  expect(await act(`invoices/${id}/void`)).toMatchObject({ state: 'void', number: 1, balance: 0 });
  await goTo('04-11');
  await act(`subscriptions/${subscription}/cancel`, { at: 'now' });
  expect(await invoices()).toHaveLength(1);
  expect(await balances()).toEqual({ receivable: 0, revenue: 0 });
});

it('counts periods from the end of a trial, and bills arrears when each has ended', async () => {
  const { id, state } = await subscribe({ trialDays: 14, billing: 'arrears' });
  expect(state).toBe('trial');
  await goTo('05-14');
  expect(await totals()).toEqual([]);
  await goTo('05-25');
  await act(`subscriptions/${id}/cancel`, { at: 'now' });
  expect(await totals()).toEqual([
    ['04-15', '05-15', 3000],
    ['05-15', '05-25', 968],
  ]);
  expect((await invoices()).map(({ issuedOn }) => issuedOn)).toEqual([day('05-15'), day('05-25')]);
  await expect(act(`subscriptions/${id}/pause`)).rejects.toThrow('409');
});

it('corrects a billed period on the next invoice, as the preview says', async () => {
  const { id } = await subscribe();
  await goTo('04-21');
  await expect(act(`subscriptions/${id}/change`, { lines: plan(1), from: day('04-20') })).rejects.toThrow('400: from');
  await act(`subscriptions/${id}/change`, { lines: plan(3000, { quantity: 2 }) });
  await act(`subscriptions/${id}/change`, { lines: plan(100), from: day('06-01') });
  const preview = await firm.list(`/v1/books/subscriptions/${id}/preview?count=2`);
  expect(preview.map(({ lines }) => lines.map(({ amount }) => amount))).toEqual([[6000, -1000, 2000], [100]]);
  await goTo('06-01');
  expect((await invoices()).slice(1)).toMatchObject(
    preview.map(({ date, ...charges }) => ({ issuedOn: date, ...charges })),
  );
});

it('bills no paused day', async () => {
  const { id } = await subscribe();
  await goTo('04-21');
  expect(await act(`subscriptions/${id}/pause`)).toMatchObject({ state: 'paused' });
  await goTo('06-16');
  expect(await act(`subscriptions/${id}/resume`)).toMatchObject({ state: 'active' });
  await goTo('07-01');
  expect(await totals()).toEqual([
    ['04-01', '05-01', 3000],
    ['05-01', '06-01', -1000],
    ['07-01', '08-01', 4500],
  ]);
});

it('gives unused days back on cancelling now, and refunds them', async () => {
  const { id } = await subscribe({ lines: plan(3000, { taxRate: 20 }) });
  await goTo('04-11');
  expect(await act(`subscriptions/${id}/cancel`, { at: 'now' })).toMatchObject({
    state: 'cancelled',
    endsOn: day('04-11'),
  });
  const [first, closing] = await invoices();
  expect(closing).toMatchObject({ number: 2, total: -2400, tax: -400, issuedOn: day('04-11') });
  await act(`invoices/${first.id}/payments`, money(3600));
  await act(`invoices/${closing.id}/refunds`, money(2400));
  expect(await balances()).toEqual({ cash: 1200, receivable: 0, revenue: -1000, tax: -200 });
});

it("ends at the period's end, and removes its schedule", async () => {
  const { id, scheduleId } = await subscribe();
  expect(await act(`subscriptions/${id}/cancel`, { at: 'periodEnd' })).toMatchObject({
    state: 'active',
    endsOn: day('05-01'),
  });
  await goTo('07-01');
  expect(await totals()).toEqual([['04-01', '05-01', 3000]]);
  await expect(firm.within((tx) => business.app.get(Schedules).get(tx, scheduleId))).rejects.toThrow('There is no');
  expect(await runs({ scheduleId })).toContainEqual(
    expect.objectContaining({ state: 'succeeded', result: { invoices: 0 } }),
  );
});

it('records a payment once, and credits the tax to the last minor unit', async () => {
  await subscribe({ lines: plan(1000, { taxRate: 19 }) });
  const [{ id }] = await invoices();
  const payment = await act(`invoices/${id}/payments`, money(1000));
  expect(await act(`invoices/${id}/payments`, money(1000))).toEqual(payment);
  for (const [route, body, refusal] of [
    ['payments', money(5), '409: The payment bank-1 is already recorded'],
    ['payments', money(191, 'bank-2'), '409: The amount is more than the 190'],
    ['payments', { ...money(1, 'bank-2'), currency: 'USD' }, '400: currency'],
    ['refunds', money(1), '409'],
    ['void', {}, '409'],
    ['credit-notes', { amount: 1191, reason: 'Outage' }, '409'],
  ])
    await expect(act(`invoices/${id}/${route}`, body)).rejects.toThrow(refusal);
  for (const amount of [3, 3, 1184]) await act(`invoices/${id}/credit-notes`, { amount, reason: 'Outage' });
  const notes = await firm.list(`/v1/books/credit-notes?invoiceId=${id}`);
  expect(notes.map(({ number, tax }) => [number, tax]).sort()).toEqual([
    [1, 0],
    [2, 1],
    [3, 189],
  ]);
  expect(await invoices()).toMatchObject([{ state: 'issued', balance: -1000 }]);
  expect(await balances()).toEqual({ cash: 1000, receivable: -1000, revenue: 0, tax: 0 });
  expect(await firm.list(`/v1/books/payments?invoiceId=${id}`)).toEqual([payment]);
});

it('reminds of what is overdue, until the transaction that records the payment', async () => {
  await subscribe({ interval: 'P1Y', paymentTermsDays: 10, reminders: { afterDays: 2, everyDays: 7, times: 5 } });
  const [{ id }] = await invoices();
  for (const date of ['04-12', '04-13', '04-19']) await goTo(date);
  await act(`invoices/${id}/payments`, money(1000));
  await goTo('04-20');
  await firm.within(async (tx) => {
    const schedule = () =>
      business.app.get(Schedules).find(tx, 'books.remind-overdue', { owner: { type: 'invoice', id } });
    expect(await schedule()).toMatchObject({ state: 'active' });
    await business.app.get(InvoicePayments).pay(tx, id, money(2000, 'bank-2'));
    expect(await schedule()).toBeNull();
  });
  await goTo('06-01');
  expect(await events('invoice.overdue')).toMatchObject([
    { daysOverdue: 2, balance: 3000 },
    { daysOverdue: 9, balance: 2000 },
  ]);
  expect(await events('invoice.paid')).toHaveLength(1);
});

it('fails for good in a closed period, takes no number, and can be retried', async () => {
  await business.sql('INSERT INTO books.closings VALUES ($1, $2)', [firm.id, day('04-01')]);
  await subscribe({ interval: 'P1Y', start: `${day('03-01')}T09:00:00` });
  const [failed] = await runs({ state: 'failed' });
  expect(JSON.stringify(failed)).toContain(`periods/${day('03')}/reopen, then retry`);
  await business.sql('DELETE FROM books.closings WHERE workspace_id = $1', [firm.id]);
  await firm.within((tx) => business.app.get(Runs).retry(tx, failed.id));
  await business.driver.runDue();
  expect(await invoices()).toMatchObject([{ number: 1, issuedOn: day('03-01') }]);
});

it('creates many at once, each ref only once, and numbers them without a gap', async () => {
  const createMany = (inputs) => firm.within((tx) => business.app.get(Subscriptions).createMany(tx, inputs));
  await expect(createMany([input(), input({ timeZone: 'Mars' })])).rejects.toThrow('1.timeZone');
  await expect(createMany([input({ ref: 'a' }), input({ ref: 'a' })])).rejects.toThrow('the ref a');
  const created = await createMany(Array.from({ length: 250 }, (_, n) => input({ ref: `s${n}`, lines: plan(n) })));
  expect(await firm.list('/v1/books/subscriptions?ref=s7')).toEqual([JSON.parse(JSON.stringify(created[7]))]);
  await business.driver.runDue();
  const issued = await invoices();
  expect(issued.map(({ number }) => number).sort((a, b) => a - b)).toEqual(created.map((_, n) => n + 1));
  expect(Object.fromEntries(issued.map(({ subscriptionId, lines }) => [subscriptionId, lines[0].amount]))).toEqual(
    Object.fromEntries(created.map(({ id }, n) => [id, n])),
  );
  expect(issued.filter(({ state }) => state === 'paid')).toMatchObject([{ total: 0, entryId: null }]);
});
