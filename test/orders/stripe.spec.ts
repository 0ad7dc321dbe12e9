import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { StripeOptionsModule } from 'tickwork/orders';
import { Notices } from 'tickwork/scheduling';
import { DAY, HOUR, MINUTE } from '#foundation';
import { startBusiness } from '../metadata/business.js';
import { Client } from '../support/http.js';
import { keepToLoopback, startStripe } from './stripe-server.js';

const PAGE = { provider: 'stripe', successUrl: 'https://shop.example/thanks?session={CHECKOUT_SESSION_ID}' };
let stripe, business, shop, remote;

afterAll(keepToLoopback());
beforeAll(async () => {
  stripe = await startStripe(() => business.clock.now());
  business = await startBusiness('2027-03-01T00:00:00Z', {}, [StripeOptionsModule.forRoot({ apiUrl: stripe.url })]);
});
afterAll(() => Promise.all([business.stop(), stripe.stop()]));
beforeEach(async () => ({ remote } = shop = await openShop()));

const sweepAfter = (wait) => business.returnAt(new Date(business.clock.now().getTime() + wait));

async function openShop(account = stripe.newAccount()) {
  const client = await business.workspace();
  const setUp = (change?) => client.send('PUT', '/v1/stripe', { ...account.credentials, ...change });
  const { webhookPath } = (await setUp()).body;
  const product = await client.create('/v1/products', {
    sku: 'pro',
    name: 'Pro',
    price: 1250,
    currency: 'EUR',
    stock: 10,
  });
  const open = () =>
    client.create('/v1/checkouts', { customerRef: 'c1', items: [{ productId: product.id, quantity: 2 }] });
  return Object.assign(client, {
    remote: account,
    setUp,
    open,

    async startPaying() {
      const checkout = await open();
      const payment = await client.create(`/v1/checkouts/${checkout.id}/hosted-payments`, PAGE);
      return { checkout, payment, session: payment.url.split('/').at(-1) };
    },

    async deliver(event, expected = 204) {
      const request = stripe.signed(event, account.credentials.webhookSecret);
      expect((await new Client(client.url).post(webhookPath, ...request)).status).toBe(expected);
    },

    /** The states of all its checkouts, payments and orders, and the stock that is for sale. */
    async standing() {
      const states = async (path) => (await client.list(path)).map(({ state }) => state).join();
      const { available } = (await client.get(`/v1/products/${product.id}`)).body;
      return [await states('/v1/checkouts'), await states('/v1/payments'), await states('/v1/orders'), available];
    },

    async notices() {
      await business.driver.runDue();
      const { data } = await business.doors.system((tx) => business.app.get(Notices).list(tx, { state: 'unresolved' }));
      return data
        .filter(({ workspaceId }) => workspaceId === client.id)
        .map(({ kind, message }) => `${kind}: ${message}`);
    },
  });
}

const WAITING = ['open', 'pending', '', 8];
const SOLD = ['completed', 'accepted', 'fulfilled', 8];
const ABANDONED = ['expired', 'expired', '', 10];

describe('webhooks', () => {
  it('make one order, however often they come, and while the customer returns', async () => {
    const { checkout, session } = await shop.startPaying();
    const event = remote.pay(session);
    const [answer] = await Promise.all([
      shop.post(`/v1/checkouts/${checkout.id}/complete`),
      shop.deliver(event),
      shop.deliver(event),
    ]);
    await sweepAfter(3 * DAY);
    await shop.deliver(event);
    expect(await shop.standing()).toEqual(SOLD);
    expect(await shop.list('/v1/payments')).toMatchObject([
      { reference: remote.sessions[0].payment_intent, amount: 2500, currency: 'EUR', orderId: answer.body.id },
    ]);
  });

  it.each([
    [true, SOLD],
    [false, ABANDONED],
  ])('may come out of order, for a delayed payment whose success is %s', async (succeeds, end) => {
    const { session } = await shop.startPaying();
    const completed = remote.pay(session, { delayed: true });
    remote.outage = 503;
    await shop.deliver(remote.settle(session, succeeds));
    await shop.deliver(completed);
    await sweepAfter(HOUR);
    expect(await shop.standing()).toEqual(end);
  });

  it('leave alone another workspace that shares the Stripe account', async () => {
    const other = await openShop(remote);
    const [{ session }] = [await shop.startPaying(), await other.startPaying()];
    await other.deliver(remote.pay(session));
    expect([await shop.standing(), await other.standing()]).toEqual([WAITING, WAITING]);
  });

  it.each([{ amount_total: 2499 }, { currency: 'usd' }])(
    'sell nothing for %j, and the money goes back',
    async (change) => {
      const { session } = await shop.startPaying();
      Object.assign(remote.sessions[0], change);
      await shop.deliver(remote.pay(session));
      await sweepAfter(HOUR);
      expect(await shop.standing()).toEqual(['expired', 'refunded', '', 10]);
      expect(remote.refunds).toMatchObject([{ amount: remote.sessions[0].amount_total }]);
    },
  );
});

describe('with no webhook, the sweep', () => {
  it('closes the session before it frees the stock', async () => {
    const { session } = await shop.startPaying();
    await sweepAfter(29 * MINUTE);
    expect(await shop.standing()).toEqual(WAITING);
    await sweepAfter(2 * MINUTE);
    expect(await shop.standing()).toEqual(ABANDONED);
    expect(() => remote.pay(session)).toThrow(/closed/);
  });

  it.each([
    [true, SOLD],
    [false, ABANDONED],
  ])('holds the stock for a delayed payment whose success is %s', async (succeeds, end) => {
    const { session } = await shop.startPaying();
    remote.pay(session, { delayed: true });
    await sweepAfter(3 * DAY);
    expect(await shop.standing()).toEqual(WAITING);
    remote.settle(session, succeeds);
    await sweepAfter(2 * HOUR);
    expect(await shop.standing()).toEqual(end);
  });

  it('waits with a notice while a key is turned down, and delays no other workspace', async () => {
    const other = await openShop();
    for (const one of [shop, other]) one.remote.pay((await one.startPaying()).session);
    await shop.setUp({ secretKey: 'sk_test_revokedKey' });
    await sweepAfter(HOUR);
    expect([await shop.standing(), await other.standing()]).toEqual([WAITING, SOLD]);
    await sweepAfter(HOUR);
    expect(await shop.notices()).toEqual([expect.stringContaining('turned the secret key down')]);
    expect((await shop.notices()).join()).not.toContain('revokedKey');
    await shop.setUp();
    await sweepAfter(MINUTE);
    expect([await shop.standing(), await shop.notices()]).toEqual([SOLD, []]);
  });
});

describe('starting a payment', () => {
  it('answers 503 for a lost answer, and the repeat gets the same session', async () => {
    const path = `/v1/checkouts/${(await shop.open()).id}/hosted-payments`;
    remote.faults.POST.push('lost');
    expect((await shop.post(path, PAGE)).status).toBe(503);
    const { url } = await shop.create(path, PAGE);
    expect(remote.sessions).toMatchObject([{ url }]);
    expect(remote.requests.at(-1).body.success_url).toBe(PAGE.successUrl);
  });

  it('works again once a checkout has outlived its session', async () => {
    const [{ id: productId }] = await shop.list('/v1/products');
    const expiresAt = new Date(business.clock.now().getTime() + 7 * DAY);
    const { id } = await shop.create('/v1/checkouts', {
      customerRef: 'c1',
      items: [{ productId, quantity: 2 }],
      expiresAt,
    });
    await shop.create(`/v1/checkouts/${id}/hosted-payments`, PAGE);
    await sweepAfter(2 * DAY);
    await shop.create(`/v1/checkouts/${id}/hosted-payments`, PAGE);
    await shop.deliver(remote.pay(remote.sessions[1].id));
    expect(await shop.standing()).toEqual(['completed', 'expired,accepted', 'fulfilled', 8]);
  });
});

describe('a refund', () => {
  const paymentState = async () => (await shop.standing())[1];

  beforeEach(async () => {
    const { checkout, session } = await shop.startPaying();
    const paid = remote.pay(session);
    expect((await shop.post(`/v1/checkouts/${checkout.id}/cancel`)).status).toBe(200);
    await shop.deliver(paid);
    expect(await shop.standing()).toEqual(['cancelled', 'refund_owed', '', 10]);
  });

  it('is made once, though its answer is lost and its key forgotten', async () => {
    remote.faults.POST.push('lost');
    await sweepAfter(MINUTE);
    expect(await paymentState()).toBe('refund_owed');
    await sweepAfter(2 * DAY);
    expect(await paymentState()).toBe('refunded');
    expect(remote.requests.filter(({ line }) => line === 'POST /v1/refunds')).toHaveLength(1);
  });

  it.each([
    ['succeeded', 'refunded', []],
    ['failed', 'refund_owed', [expect.stringMatching(/^refund-owed/)]],
  ])('that is pending is followed until it has %s', async (status, state, notices) => {
    remote.refundStatus = 'pending';
    await sweepAfter(MINUTE);
    expect(await paymentState()).toBe('refund_owed');
    remote.refunds[0].status = status;
    await shop.deliver(stripe.event('refund.updated', remote.refunds[0]));
    await sweepAfter(2 * HOUR);
    expect([await paymentState(), await shop.notices(), remote.refunds.length]).toEqual([state, notices, 1]);
  });

  it('that the bank returns has a notice until it is made again', async () => {
    await sweepAfter(MINUTE);
    const returned = stripe.event('refund.failed', Object.assign(remote.refunds[0], { status: 'failed' }));
    remote.faults.GET.push(500);
    await shop.deliver(returned, 503);
    await shop.deliver(returned);
    expect(await shop.notices()).toEqual([expect.stringMatching(/^refund-returned/)]);
    await shop.deliver(stripe.event('refund.created', remote.refundInDashboard(remote.refunds[0].payment_intent)));
    await shop.deliver(returned);
    expect(await shop.notices()).toEqual([]);
  });
});
