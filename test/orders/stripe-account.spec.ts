import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { DAY, HOUR, MINUTE } from '#foundation';
import { StripeAccount } from '../../libs/orders/src/stripe/api/stripe-account.js';
import { StripeClient } from '../../libs/orders/src/stripe/api/stripe-client.js';
import { keepToLoopback, startStripe } from './stripe-server.js';

const { signal } = new AbortController();
let now = Date.parse('2027-03-01T00:00:00.500Z');
let stripe, remote, account;

const accountWith = (key) => new StripeAccount(new StripeClient(() => key, stripe.url), 'workspace');

afterAll(keepToLoopback());
beforeAll(async () => (stripe = await startStripe(() => new Date(now))));
afterAll(() => stripe.stop());
beforeEach(() => {
  remote = stripe.newAccount();
  account = accountWith(remote.credentials.secretKey);
});

function order({ unitAmount = 1250, quantity = 1, lines = 1, currency = 'EUR', lifetime = HOUR } = {}) {
  return {
    ...{ paymentId: randomUUID(), checkoutId: randomUUID(), customerRef: 'c1', currency },
    items: Array(lines).fill({ name: 'Tea & [cake]=1', quantity, unitAmount }),
    amount: lines * quantity * unitAmount,
    successUrl: 'https://shop.example/thanks',
    startedAt: new Date(now),
    expiresAt: new Date(now + lifetime),
  };
}

async function paid(options) {
  const request = order(options);
  const { id } = await account.createSession(request, signal);
  remote.pay(id);
  const { reference = id, amount, currency } = await account.lookUpSession(id, signal);
  return { paymentId: request.paymentId, sessionId: id, reference, amount, currency };
}

const down = (message) => ({ name: 'ProviderDown', message: expect.stringMatching(message) });
const refused = (message) => ({ name: 'ProviderRefused', message: expect.stringMatching(message) });

describe('creating a session', () => {
  it.each([
    [MINUTE, HOUR],
    [5 * HOUR, 5 * HOUR],
    [30 * DAY, DAY - 10 * MINUTE],
  ])('fits a checkout of %d ms into the limits', async (lifetime, expected) => {
    await account.createSession(order({ lifetime }), signal);
    expect(remote.sessions[0].expires_at).toBe(Math.ceil((now + expected) / 1000));
  });

  it.each([
    [{ currency: 'JPY', unitAmount: 500 }, 500],
    [{ currency: 'HUF', unitAmount: 17_550 }, 17_550],
    [{ currency: 'ISK', unitAmount: 500 }, 50_000],
    [{ currency: 'MGA', unitAmount: 500_000 }, 5000],
    [{ currency: 'KWD', unitAmount: 5125, quantity: 2 }, 10_250],
    [{ lines: 100 }, 125_000],
    [{ unitAmount: 2, quantity: 1_000_000 }, 2_000_000],
  ])('charges %j as %d, and reads it back', async (options, charged) => {
    const request = order(options);
    const { amount, currency } = request;
    expect(await account.createSession(request, signal)).toMatchObject({ state: 'open', amount, currency });
    expect(remote.sessions[0].amount_total).toBe(charged);
  });

  it.each([
    [{ currency: 'MGA', unitAmount: 500_050 }, /whole units/],
    [{ currency: 'KWD', unitAmount: 5124 }, /multiple of 10/],
    [{ currency: 'UGX' }, /UGX cannot/],
    [{ currency: 'ISK', unitAmount: 1e10 }, /12 digits/],
    [{ unitAmount: 49 }, /at least 50 cents/],
    [{ unitAmount: 1e8 }, /too large/],
  ])('refuses %j', async (options, message) => {
    await expect(account.createSession(order(options), signal)).rejects.toMatchObject(refused(message));
    expect(remote.sessions).toEqual([]);
  });

  it.each(['lost', 'stored-500', 429, 503])('makes one session when it is repeated after %s', async (fault) => {
    const request = order({ lifetime: MINUTE });
    remote.faults.POST.push(fault);
    await expect(account.createSession(request, signal)).rejects.toMatchObject(down(/Stripe/));
    now += 20 * MINUTE;
    const session = await account.createSession(request, signal);
    expect(await account.createSession(request, signal)).toEqual(session);
    expect(remote.sessions).toHaveLength(1);
  });

  it('keeps names as text, and sends no telemetry', async () => {
    await paid();
    expect(remote.requests[0].body.line_items[0].price_data.product_data).toEqual({ name: 'Tea & [cake]=1' });
    expect(JSON.stringify(remote.requests)).not.toMatch(/telemetry|platform/);
  });
});

describe('looking up and expiring', () => {
  it.each([
    ['untouched', () => {}, 'open', 'expired'],
    ['timed out', () => (now += 2 * HOUR), 'expired', 'expired'],
    ['paid', (id) => remote.pay(id), 'paid', 'paid'],
    ['delayed', (id) => remote.pay(id, { delayed: true }), 'processing', 'processing'],
    ['paid later', (id) => [remote.pay(id, { delayed: true }), remote.settle(id, true)], 'paid', 'paid'],
    ['failed later', (id) => [remote.pay(id, { delayed: true }), remote.settle(id, false)], 'expired', 'expired'],
  ])('a session that is %s', async (_, happen, before, after) => {
    const { id } = await account.createSession(order(), signal);
    happen(id);
    expect((await account.lookUpSession(id, signal)).state).toBe(before);
    const reference = after === 'paid' ? remote.sessions[0].payment_intent : undefined;
    expect(await account.expireSession(id, signal)).toEqual({
      id,
      state: after,
      amount: 1250,
      currency: 'EUR',
      reference,
    });
  });

  it.each([401, 403, 409, 429, 500])('takes %d for an outage, and repeats none of its words', async (status) => {
    remote.outage = status;
    const error = await account.expireSession('cs_1', signal).catch((thrown) => thrown);
    expect(error).toMatchObject(down(/Stripe.*req_test/));
    expect(error.message).not.toContain('sk_');
  });

  it('does not take a session of another account for unpaid', async () => {
    const { sessionId } = await paid();
    const other = accountWith(stripe.newAccount().credentials.secretKey);
    await expect(other.expireSession(sessionId, signal)).rejects.toMatchObject(down(/another account/));
  });

  it('ends when its signal aborts', async () => {
    remote.outage = 'hang';
    await expect(account.lookUpSession('cs_1', AbortSignal.timeout(50))).rejects.toMatchObject(down(/no usable/));
  });
});

describe('refunding', () => {
  it.each([MINUTE, 2 * DAY])('makes one refund when a lost answer is followed up %d ms later', async (wait) => {
    const payment = await paid({ currency: 'ISK' });
    expect(await account.findRefund(payment, signal)).toBeUndefined();
    remote.faults.POST.push('lost');
    await expect(account.refund(payment, signal)).rejects.toMatchObject(down(/Stripe/));
    now += wait;
    const made = { id: remote.refunds[0].id, state: 'succeeded' };
    expect(await account.findRefund(payment, signal)).toEqual(made);
    expect(await account.refund(payment, signal)).toEqual(made);
    expect(remote.refunds).toMatchObject([{ amount: 125_000 }]);
  });

  it.each([
    ['pending', 'pending'],
    ['requires_action', 'pending'],
    ['failed', 'failed'],
    ['canceled', 'failed'],
  ])('reads %s as %s', async (status, state) => {
    const payment = await paid();
    remote.refundStatus = status;
    expect((await account.refund(payment, signal)).state).toBe(state);
    expect((await account.findRefund(payment, signal)).state).toBe(state);
  });

  it('gives back the rest after a part, and prefers a later success to a failure', async () => {
    const payment = await paid();
    remote.refundInDashboard(payment.reference, 100).status = 'failed';
    remote.refundInDashboard(payment.reference, 250);
    expect(await account.findRefund(payment, signal)).toBeUndefined();
    await account.refund(payment, signal);
    expect(remote.refunds[0].amount).toBe(1000);
    remote.refunds[0].status = 'failed';
    expect((await account.findRefund(payment, signal)).state).toBe('failed');
    const { id } = remote.refundInDashboard(payment.reference);
    expect(await account.findRefund(payment, signal)).toEqual({ id, state: 'succeeded' });
  });

  it('is refused for a disputed payment', async () => {
    const payment = await paid();
    remote.intents.get(payment.reference).disputed = true;
    await expect(account.refund(payment, signal)).rejects.toMatchObject(refused(/charged back/));
  });

  it('needs no call for a payment of nothing', async () => {
    const payment = await paid({ unitAmount: 0 });
    remote.outage = 500;
    expect(await account.findRefund(payment, signal)).toBeUndefined();
    expect((await account.refund(payment, signal)).state).toBe('succeeded');
  });
});
