import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { Entitlements, Orders, ProviderDown } from 'tickwork/orders';
import { HOSTED, startStore } from './store.js';

let store, provider, shop, mug, checkout;
beforeAll(async () => {
  store = await startStore();
  provider = store.provider;
});
beforeEach(async () => {
  shop = await store.shop();
  mug = await shop.product();
  checkout = await shop.open(mug, 2);
});
afterEach(() => {
  jest.restoreAllMocks();
  Object.assign(provider, { onAnswer() {}, refundState: 'succeeded', down: new Set() });
});
afterAll(() => store.stop());

const start = (change?, headers?) =>
  shop.post(`/v1/checkouts/${checkout.id}/hosted-payments`, { ...HOSTED, ...change }, headers);
const complete = () => shop.post(`/v1/checkouts/${checkout.id}/complete`);
const states = async (kind) => (await shop.list(`/v1/${kind}?checkoutId=${checkout.id}`)).map(({ state }) => state);
const standing = async () => {
  const { stock, available } = await shop.read('products', mug);
  const { state } = await shop.read('checkouts', checkout);
  return { state, payments: await states('payments'), orders: await states('orders'), stock, available };
};
const WAITING = { state: 'open', payments: ['pending'], orders: [], stock: 5, available: 3 };
const SOLD = { state: 'completed', payments: ['accepted'], orders: ['fulfilled'], stock: 3, available: 3 };
const FREED = { state: 'expired', payments: ['expired'], orders: [], stock: 5, available: 5 };
const loseAnswerOf = (lost) => {
  provider.onAnswer = (call) => {
    if (call !== lost) return;
    provider.onAnswer = () => {};
    throw new ProviderDown('connection reset');
  };
};

describe('starting a hosted payment', () => {
  it('holds no transaction while the provider is called, even with an Idempotency-Key', async () => {
    let held;
    provider.onAnswer = async () => {
      held = await store.sql(
        `SELECT query FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`,
      );
    };
    expect((await start({}, { 'Idempotency-Key': 'k' })).body).toMatchObject({
      state: 'pending',
      url: expect.stringContaining('pay.example'),
    });
    expect(held).toEqual([]);
    expect((await start({}, { 'Idempotency-Key': 'k' })).headers.get('Idempotent-Replayed')).toBe('true');
  });

  it('makes one session, however often it is sent and though an answer is lost', async () => {
    const before = provider.sessions.size;
    loseAnswerOf('createSession');
    expect((await start()).status).toBe(503);
    const [first, second] = await Promise.all([start(), start()]);
    expect([first.status, second.body, provider.sessions.size]).toEqual([201, first.body, before + 1]);
    expect((await start({ successUrl: 'https://shop.example/other' })).status).toBe(409);
  });

  it('does not hold stock for a link that nobody was given', async () => {
    provider.down.add(shop.id);
    expect((await start()).status).toBe(503);
    await store.after('PT31M');
    expect(await standing()).toEqual(FREED);
  });

  it('passes on a refusal, and names bad fields', async () => {
    checkout = await shop.open(await shop.product({ price: 1 }));
    expect((await start()).body).toMatchObject({ status: 422, detail: 'memory refused: the amount is too small' });
    expect(await states('payments')).toEqual(['expired']);
    for (const change of [{ provider: 'manual' }, { successUrl: 'thanks' }, { cancelUrl: 'ftp://shop.example' }]) {
      expect((await start(change)).body).toMatchObject({ status: 400, errors: [{ field: Object.keys(change)[0] }] });
    }
  });
});

describe('notifications', () => {
  it('make one order when they are repeated and out of order', async () => {
    const paid = provider.pay(await shop.host(checkout));
    for (const state of ['paid', 'open', 'expired', 'paid', 'processing']) await shop.notify({ ...paid, state });
    expect(await standing()).toEqual(SOLD);
    expect((await shop.events('')).slice(2)).toEqual([
      'payment.started',
      'payment.accepted',
      'checkout.completed',
      'order.paid',
      'order.fulfilled',
    ]);
  });

  it('are kept when they come before their session is stored', async () => {
    provider.onAnswer = (_, session) => shop.notify(provider.pay(session));
    await shop.host(checkout);
    expect(await standing()).toEqual(SOLD);
  });

  it('give a client that completes at the same moment the same order', async () => {
    const paid = provider.pay(await shop.host(checkout));
    const [notified, ...answers] = await Promise.all([shop.notify(paid), complete(), complete()]);
    expect(answers.map(({ body }) => body)).toMatchObject(Array(2).fill({ id: notified.id, state: 'fulfilled' }));
    expect(await standing()).toEqual(SOLD);
  });

  it('do not reach the payments of another workspace', async () => {
    await (await store.shop()).notify(provider.pay(await shop.host(checkout)));
    expect(await standing()).toEqual(WAITING);
  });

  it('of a wrong amount make no order, and the money goes back', async () => {
    const payment = await shop.host(checkout);
    await shop.notify(provider.pay(payment, { amount: 2499 }));
    await store.after('PT1M');
    expect(await standing()).toEqual({ ...WAITING, payments: ['refunded'] });
    expect(provider.refundsOf(payment.id)).toMatchObject([{ amount: 2499 }]);
  });
});

describe('the sweep', () => {
  it('completes a checkout whose webhook was lost and whose time is up', async () => {
    provider.pay(await shop.host(checkout));
    await store.after('PT1H');
    expect(await standing()).toEqual(SOLD);
  });

  it('closes the session before it frees the stock', async () => {
    const payment = await shop.host(checkout);
    expect((await complete()).status).toBe(409);
    await store.after('PT29M');
    expect(await standing()).toEqual(WAITING);
    await store.after('PT1M');
    expect([await standing(), provider.pay(payment).state]).toEqual([FREED, 'expired']);
  });

  it('completes a checkout that is paid between the look and the expiry', async () => {
    const payment = await shop.host(checkout);
    provider.onAnswer = () => provider.pay(payment);
    await store.after('PT1H');
    expect(await standing()).toEqual(SOLD);
  });

  it('waits for money that is on its way, and says so in the end', async () => {
    const payment = await shop.host(checkout);
    provider.pay(payment, { state: 'processing' });
    await store.after('P20D');
    expect([await standing(), await shop.troubles('payment-stuck')]).toEqual([WAITING, {}]);
    await store.after('P2D');
    expect(await shop.troubles('payment-stuck')).toEqual({ [payment.id]: expect.stringContaining('has not finished') });
    await shop.post(`/v1/payments/${payment.id}/abandon`);
    await store.after('PT1M');
    expect([await standing(), await shop.troubles('payment-stuck')]).toEqual([FREED, {}]);
    await shop.notify({ ...provider.sessions.get(payment.id), state: 'paid' });
    await store.after('PT1M');
    expect(await standing()).toEqual({ ...FREED, payments: ['refunded'] });
  });

  it('lets a provider that is down delay only its own checkouts, with a notice and no quarantine', async () => {
    const payment = await shop.host(checkout);
    provider.pay(payment);
    const unpaid = await shop.open(await shop.product());
    provider.down.add(shop.id);
    await store.after('PT1H');
    expect([(await shop.read('checkouts', unpaid)).state, await shop.troubles('payment-stuck')]).toEqual([
      'expired',
      {},
    ]);
    for (let run = 0; run < 6; run++) await store.after('PT1H');
    expect([await standing(), (await complete()).status, await shop.troubles('record-quarantined')]).toEqual([
      WAITING,
      503,
      {},
    ]);
    expect(await shop.troubles('payment-stuck')).toEqual({
      [payment.id]: expect.stringContaining('connection refused'),
    });
    provider.down.clear();
    await store.after('PT1M');
    expect([await standing(), await shop.troubles('payment-stuck')]).toEqual([SOLD, {}]);
  });

  it('asks a provider that is down about one page only', async () => {
    const plenty = await shop.product({ stock: undefined });
    await Promise.all(Array.from({ length: 24 }, async () => provider.pay(await shop.host(await shop.open(plenty)))));
    provider.down.add(shop.id);
    provider.calls = [];
    await store.after('PT1M');
    expect(provider.calls).toHaveLength(10);
    provider.down.clear();
    await store.after('PT1M');
    expect((await shop.list('/v1/orders')).map(({ state }) => state)).toEqual(Array(24).fill('fulfilled'));
  });

  it.each([
    [Orders, 'place', { ...WAITING, payments: ['accepted'] }],
    [Entitlements, 'grant', { ...SOLD, orders: ['paid'] }],
  ])('takes up a payment that was cut off (%#)', async (service, method, halfWay) => {
    jest.spyOn(store.app.get(service), method).mockRejectedValueOnce(new Error('killed'));
    await expect(shop.notify(provider.pay(await shop.host(checkout)))).rejects.toThrow('killed');
    expect([await standing(), (await shop.post(`/v1/checkouts/${checkout.id}/cancel`)).status]).toEqual([halfWay, 409]);
    await store.after('PT1H');
    expect(await standing()).toEqual(SOLD);
  });
});

describe('refunds', () => {
  const cancelled = async () => {
    const payment = await shop.host(checkout);
    const order = await shop.notify(provider.pay(payment));
    expect((await shop.post(`/v1/orders/${order.id}/cancel`)).body.state).toBe('cancelled');
    return payment;
  };
  const REFUNDED = { ...SOLD, payments: ['refunded'], orders: ['refunded'] };

  it('are made once, though the answer is lost and the retry comes two days later', async () => {
    const payment = await cancelled();
    loseAnswerOf('refund');
    await store.after('PT1M');
    expect([await states('payments'), (await shop.post(`/v1/payments/${payment.id}/refund`)).status]).toEqual([
      ['refund_owed'],
      409,
    ]);
    await store.after('P2D');
    expect([await standing(), provider.refundsOf(payment.id).length]).toEqual([REFUNDED, 1]);
  });

  it('are followed while they are pending', async () => {
    const payment = await cancelled();
    provider.refundState = 'pending';
    await store.after('PT1M');
    expect(await states('orders')).toEqual(['cancelled']);
    provider.refundsOf(payment.id)[0].state = 'succeeded';
    await store.after('PT1M');
    expect(await standing()).toEqual(REFUNDED);
  });

  it.each(['failed', 'refused'])('that are %s are left to a person', async (refundState) => {
    const payment = await cancelled();
    provider.refundState = refundState;
    await store.after('PT1M');
    expect(await shop.troubles('refund-owed')).toEqual({ [payment.id]: expect.stringContaining('failed at memory') });
    await shop.post(`/v1/payments/${payment.id}/refund`);
    expect([await standing(), await shop.troubles('refund-owed')]).toEqual([REFUNDED, {}]);
  });

  it('are made of a session that is paid after a manual payment', async () => {
    const payment = await shop.host(checkout);
    await shop.payByHand(checkout);
    provider.pay(payment);
    await store.after('PT1M');
    expect([(await shop.read('payments', payment)).state, await states('orders')]).toEqual(['refunded', ['fulfilled']]);
  });
});
