import { afterEach, expect, it, jest } from '@jest/globals';
import { Ledger } from 'tickwork/metadata';
import { Runs, Schedules } from 'tickwork/scheduling';
import { startBusiness } from '../metadata/business.js';
import { dateOf, ModelSubscription, rounded } from './model.js';

const HOUR = 3_600_000;
const SEEDS = (process.env.MODEL_SEEDS ?? '7').split(',').map(Number);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

let business;
afterEach(() => business.stop());

function randomOf(seed) {
  let state = seed;
  const below = (limit) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
  return { below, pick: (list) => list[below(list.length)] };
}

/** A worker dies at its worst moment: all is written and numbered, and its connection goes before the commit. */
function killable() {
  const ledger = business.app.get(Ledger);
  const append = ledger.append.bind(ledger);
  const worker = { doomed: false, deaths: 0 };
  jest.spyOn(ledger, 'append').mockImplementation(async (tx, events) => {
    await append(tx, events);
    if (!worker.doomed || !events.some(({ type }) => type === 'invoice.issued')) return;
    worker.doomed = false;
    worker.deaths++;
    const [{ pid }] = await tx.query('SELECT pg_backend_pid() AS pid');
    await business.sql('SELECT pg_terminate_backend($1, 5000)', [pid]);
  });
  return worker;
}

it.each(SEEDS)(
  'keeps the books right through three years of changes, outages and deaths (seed %d)',
  async (seed) => {
    business = await startBusiness('2027-01-20T00:00:00Z');
    const { below, pick } = randomOf(seed);
    const { clock } = business;
    const firm = await business.workspace();
    const worker = killable();
    const models = new Map();
    const expected = { cash: { USD: 0, JPY: 0, KWD: 0 }, credits: 0 };
    let references = 0;

    const act = async (path, body) => {
      const answer = await firm.post(`/v1/books/${path}`, body);
      if (answer.status > 201) throw new Error(`${path} answered ${answer.status}: ${answer.body.detail}`);
      return answer.body;
    };
    const someLines = () =>
      Array.from({ length: 1 + below(2) }, (_, n) => ({
        description: `Item ${n}`,
        quantity: 1 + below(9),
        unitAmount: 1 + below(9999),
        taxRate: pick([0, 19, 8.875]),
      }));
    const living = () => [...models].filter(([, model]) => model.endsOn > model.today(clock.now()));

    async function subscribe(start = dateOf(Math.floor(clock.now() / 24 / HOUR) + below(40) - 20)) {
      const input = {
        customer: { ref: 'c', name: 'Acme' },
        currency: pick(['USD', 'JPY', 'KWD']),
        lines: someLines(),
        interval: models.size < 3 ? 'P1M' : pick(['P1M', 'P1M', 'P3M', 'P4W', 'P1Y']),
        start: `${start}T${pick(['00', '09', '23'])}:00:00`,
        timeZone: pick(['UTC', 'Pacific/Auckland', 'America/Los_Angeles']),
        billing: pick(['advance', 'arrears']),
        trialDays: models.size < 3 ? 0 : pick([0, 14]),
        autoIssue: below(4) > 0,
      };
      models.set((await act('subscriptions', input)).id, new ModelSubscription(input));
    }

    async function cancel(id, model, at) {
      await act(`subscriptions/${id}/cancel`, { at });
      model.endsOn = at === 'now' ? model.today(clock.now()) : model.nextBoundary(clock.now());
    }

    async function changeASubscription() {
      const [id, model] = pick(living());
      const today = model.today(clock.now());
      const choice = below(20);
      if (choice < 10) {
        const change = { from: today + pick([0, 0, below(50)]), lines: someLines() };
        await act(`subscriptions/${id}/change`, { ...change, from: dateOf(change.from) });
        model.prices.push(change);
      } else if (choice < 18) {
        const paused = !model.switches.at(-1)?.paused && choice < 14;
        await act(`subscriptions/${id}/${paused ? 'pause' : 'resume'}`);
        model.switches.push({ from: today, paused });
      } else {
        await cancel(id, model, pick(['now', 'periodEnd']));
        await subscribe();
      }
    }

    async function handleAnInvoice() {
      const invoices = await business.sql(
        `SELECT id, subscription_id, state, currency, total::int, (total - paid - credited)::int AS balance,
         paid = 0 AND credited = 0 AS untouched, period_end::text FROM books.invoices WHERE state IN ('draft', 'issued')
       ORDER BY period_start, total`,
      );
      if (invoices.length === 0) return;
      const { id, subscription_id, state, currency, balance, untouched, period_end } = pick(invoices);
      const choice = below(6);
      // Voiding the latest period would also waive its corrections, which this model does not follow.
      const { billedThrough } = (await firm.get(`/v1/books/subscriptions/${subscription_id}`)).body;
      if (choice === 0 && untouched && Date.parse(billedThrough) - Date.parse(period_end) > 370 * 24 * HOUR)
        return act(`invoices/${id}/void`);
      if (state === 'draft') return act(`invoices/${id}/issue`);
      if (choice === 1 && balance > 1) {
        expected.credits++;
        return act(`invoices/${id}/credit-notes`, { amount: 1 + below(balance - 1), reason: 'Goodwill' });
      }
      const amount = pick([Math.abs(balance), 1 + below(Math.abs(balance))]);
      expected.cash[currency] += Math.sign(balance) * amount;
      return act(`invoices/${id}/${balance > 0 ? 'payments' : 'refunds'}`, {
        amount,
        currency,
        reference: `r${references++}`,
      });
    }

    for (const start of ['2027-01-31', '2027-01-30', '2027-01-01', undefined, undefined]) await subscribe(start);
    for (let outage = 0; clock.now() < new Date('2030-01-20'); outage--) {
      clock.advance((1 + below(24 * 24)) * HOUR);
      if (outage <= 0 && below(8) === 0) outage = 2 + below(8);
      worker.doomed = below(4) === 0;
      if (outage <= 0) await business.driver.runDue();
      worker.doomed = false;
      await changeASubscription();
      await handleAnInvoice();
    }
    for (const [id, model] of living()) await cancel(id, model, pick(['now', 'periodEnd']));
    await business.returnAt('2031-06-01T00:00:00Z');

    const invoices = await firm.list('/v1/books/invoices');
    for (const [id, model] of models) {
      const own = invoices.filter(({ subscriptionId }) => subscriptionId === id);
      const lines = own.flatMap((invoice) => invoice.lines);
      const periods = model.periods();
      const within = ({ start, end }, list) =>
        list.filter(({ periodStart }) => periodStart >= start && periodStart < end);
      expect(periods.map((period) => [period.start, sum(within(period, lines).map(({ amount }) => amount))])).toEqual(
        periods.map(({ start, net }) => [start, net]),
      );
      expect(sum(own.map(({ total, tax }) => total - tax))).toBe(sum(periods.map(({ net }) => net)));
      for (const period of periods) {
        if (period.wholly)
          expect(within(period, own)).toMatchObject([{ periodStart: period.start, periodEnd: period.end }]);
        else expect(within(period, own).length).toBeLessThanOrEqual(1);
      }
      const numbers = model.input.autoIssue ? own.map(({ number }) => number) : [];
      expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
    }
    for (const { lines, tax } of invoices) {
      const netAt = (rate) => sum(lines.filter(({ taxRate }) => taxRate === rate).map(({ amount }) => amount));
      expect(tax).toBe(sum([rounded(netAt(19) * 19, 100), rounded(netAt(8.875) * 8875, 100_000)]));
    }

    const numbersOf = (list) => list.flatMap(({ number }) => number ?? []).sort((a, b) => a - b);
    const upTo = (last) => Array.from({ length: last }, (_, n) => n + 1);
    const issued = invoices.filter(({ issuedOn }) => issuedOn);
    expect(numbersOf(invoices)).toEqual(upTo(issued.length));
    expect(numbersOf(await firm.list('/v1/books/credit-notes'))).toEqual(upTo(expected.credits));
    const [{ posted }] = await business.sql(
      `SELECT count(*)::int AS posted FROM books.journal_entries WHERE source_type = 'invoice' AND reverses IS NULL`,
    );
    expect(posted).toBe(issued.filter(({ total, tax }) => total || tax).length);

    const journal = await business.sql(
      `SELECT currency, role, amount::int FROM books.journal_lines JOIN books.accounts ON id = account_id`,
    );
    for (const currency of ['USD', 'JPY', 'KWD']) {
      const balanceOf = (role) =>
        sum(
          journal
            .filter((line) => line.currency === currency && (!role || line.role === role))
            .map(({ amount }) => amount),
        );
      const open = invoices.filter((invoice) => invoice.currency === currency && invoice.state === 'issued');
      expect([balanceOf(), balanceOf('receivable'), balanceOf('cash')]).toEqual([
        0,
        sum(open.map(({ balance }) => balance)),
        expected.cash[currency],
      ]);
    }
    expect((await firm.within((tx) => business.app.get(Runs).list(tx, { state: 'failed' }))).data).toEqual([]);
    expect((await firm.within((tx) => business.app.get(Schedules).list(tx))).data).toEqual([]);
    expect(issued.length).toBeGreaterThan(40);
    expect(worker.deaths).toBeGreaterThan(2);
  },
  240_000,
);
