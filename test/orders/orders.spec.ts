import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { Checkouts, Entitlements, Payments } from 'tickwork/orders';
import { Notices } from 'tickwork/scheduling';
import { startBusiness } from '../metadata/business.js';

let business,
  shop,
  skus = 0;
beforeAll(async () => void (business = await startBusiness('2027-01-31T09:00:00Z')));
beforeEach(async () => void (shop = await business.workspace()));
afterAll(() => business.stop());

const MUG = { name: 'Mug', price: 1250, currency: 'EUR', stock: 5 };
const product = (change, at = shop) => at.create('/v1/products', { ...MUG, sku: `sku-${skus++}`, ...change });
const basket = (...items) => ({
  customerRef: 'c1',
  items: items.map(([{ id }, quantity]) => ({ productId: id, quantity })),
});
const open = (...items) => shop.create('/v1/checkouts', basket(...items));
const paymentFor = (checkout, change) => ({ reference: 'r1', amount: checkout.total, currency: 'EUR', ...change });
const pay = async (checkout, change) =>
  (await shop.post(`/v1/checkouts/${checkout.id}/payments`, paymentFor(checkout, change))).body;
const stockOf = async ({ id }, at = shop) => {
  const { stock, available } = (await at.get(`/v1/products/${id}`)).body;
  return { stock, available };
};
const stateOf = async ({ id }) => (await shop.get(`/v1/checkouts/${id}`)).body.state;
const events = async (prefix) =>
  (await shop.list('/v1/events')).map(({ type }) => type).filter((type) => type.startsWith(prefix));
const after = (duration) => business.returnAt(business.clock.plus(duration));

describe('entitlements', () => {
  const licence = (duration) => product({ stock: undefined, entitlement: { key: 'pro', duration } });
  const entitlements = () => shop.list('/v1/entitlements?customerRef=c1');

  it('are granted by a payment, extended from their end, and expire at their instant', async () => {
    const month = await licence('P1M');
    await pay(await open([month, 2]));
    expect(await entitlements()).toMatchObject([
      { key: 'pro', state: 'active', expiresAt: '2027-03-31T09:00:00.000Z' },
    ]);
    await pay(await open([month, 1]));
    await business.returnAt('2027-04-30T08:59:59.999Z');
    expect(await entitlements()).toMatchObject([{ state: 'active', expiresAt: '2027-04-30T09:00:00.000Z' }]);
    business.clock.advance(1);
    expect(await entitlements()).toMatchObject([{ state: 'expired' }]);
    await after('P1D');
    expect(await events('entitlement')).toEqual([
      'entitlement.granted',
      'entitlement.extended',
      'entitlement.expiring',
      'entitlement.expired',
    ]);
    await pay(await open([month, 1]));
    expect(await entitlements()).toMatchObject([{ state: 'active', expiresAt: '2027-06-01T09:00:00.000Z' }]);
  });

  it('stay active when bought again after the sweep has found them', async () => {
    const hour = await licence('PT1H');
    await pay(await open([hour, 1]));
    const [{ id }] = await entitlements();
    business.clock.advance('PT2H');
    await pay(await open([hour, 1]));
    expect(await shop.within((tx) => business.app.get(Entitlements).expire(tx, [id], business.clock.now()))).toBe(0);
    expect(await entitlements()).toMatchObject([{ state: 'active' }]);
    expect(await events('entitlement')).toEqual(['entitlement.granted', 'entitlement.expired', 'entitlement.granted']);
  });

  it('add up when bought at the same moment', async () => {
    const day = await licence('P1D');
    const checkouts = await Promise.all([1, 2, 3, 4, 5].map(() => open([day, 1], [day, 1])));
    await Promise.all(checkouts.map((checkout) => pay(checkout)));
    expect(await entitlements()).toMatchObject([{ expiresAt: business.clock.plus('P10D').toISOString() }]);
  });
});

describe('checkouts', () => {
  it('reserve stock, and give it back when abandoned, in each workspace', async () => {
    const other = await business.workspace();
    const [mug, theirs] = [await product(), await product({}, other)];
    const checkout = await open([mug, 1], [mug, 2]);
    await other.create('/v1/checkouts', basket([theirs, 5]));
    expect(checkout).toMatchObject({ state: 'open', total: 3750, currency: 'EUR' });
    await after('PT29M');
    expect([await stateOf(checkout), await stockOf(mug)]).toEqual(['open', { stock: 5, available: 2 }]);
    await business.driver.advance('PT3M');
    expect([await stockOf(mug), await stockOf(theirs, other)]).toEqual(Array(2).fill({ stock: 5, available: 5 }));
    expect([await stateOf(checkout), await events('checkout')]).toEqual([
      'expired',
      ['checkout.opened', 'checkout.expired'],
    ]);
  });

  it('neither oversell nor deadlock when buyers name products in opposite orders', async () => {
    const [a, b] = [await product(), await product()];
    const baskets = Array.from({ length: 16 }, (_, n) => (n % 2 ? basket([a, 1], [b, 1]) : basket([b, 1], [a, 1])));
    const answers = await Promise.all(baskets.map((body) => shop.post('/v1/checkouts', body)));
    expect(answers.map(({ status }) => status).sort()).toEqual([...Array(5).fill(201), ...Array(11).fill(409)]);
    expect([(await stockOf(a)).available, (await events('checkout')).length]).toEqual([0, 5]);
  });

  it('free their stock once when cancelled', async () => {
    const mug = await product();
    const [checkout] = [await open([mug, 2]), await open([mug, 2])];
    const answers = await Promise.all([1, 2].map(() => shop.post(`/v1/checkouts/${checkout.id}/cancel`)));
    expect(answers.map(({ body }) => body.state)).toEqual(['cancelled', 'cancelled']);
    expect(await stockOf(mug)).toEqual({ stock: 5, available: 3 });
  });

  it('are refused with the field at fault, and reserve nothing', async () => {
    const [mug, yen, dear] = [
      await product(),
      await product({ currency: 'jpy' }),
      await product({ price: 999_999_999_999_999 }),
    ];
    for (const [body, field] of [
      [basket([mug, 0]), 'items.0.quantity'],
      [basket([mug, 1.5]), 'items.0.quantity'],
      [basket(), 'items'],
      [{ customerRef: 'c1', items: [[]] }, 'items'],
      [basket([mug, 1], [yen, 1]), 'items.1.productId'],
      [basket([mug, 1], [dear, 1]), 'items'],
      [{ ...basket([mug, 1]), expiresAt: business.clock.now() }, 'expiresAt'],
      [{ ...basket([mug, 1]), expiresAt: business.clock.plus('P30DT1S') }, 'expiresAt'],
    ]) {
      expect((await shop.post('/v1/checkouts', body)).body).toMatchObject({ status: 400, errors: [{ field }] });
    }
    expect(await stockOf(mug)).toEqual({ stock: 5, available: 5 });
  });

  it('are not found from another workspace', async () => {
    const mug = await product({ sku: 'mug' });
    const checkout = await open([mug, 1]);
    shop = await business.workspace();
    await product({ sku: 'mug' });
    expect((await shop.post('/v1/checkouts', basket([mug, 1]))).status).toBe(404);
    expect((await shop.get(`/v1/checkouts/${checkout.id}`)).status).toBe(404);
    expect((await pay(checkout)).status).toBe(404);
  });
});

describe('products', () => {
  it.each([
    [{ price: 12.5 }, 'price'],
    [{ price: '1250' }, 'price'],
    [{ currency: 'EUX' }, 'currency'],
    [{ stock: -1 }, 'stock'],
    ...['P0D', '-P1D', 'a month', 'P2000Y'].map((duration) => [
      { entitlement: { key: 'k', duration } },
      'entitlement.duration',
    ]),
  ])('are refused with %j', async (change, field) => {
    expect((await shop.post('/v1/products', { ...MUG, sku: 's', ...change })).body).toMatchObject({
      status: 400,
      errors: [{ field }],
    });
  });

  it('do not share a sku', async () => {
    await product({ sku: 's' });
    await expect(product({ sku: 's' })).rejects.toThrow('409');
  });
});

describe('payments', () => {
  const expiring = (checkout) => (tx) => business.app.get(Checkouts).expire(tx, [checkout.id], business.clock.now());
  const owed = async () =>
    (
      await business.doors.system((tx) =>
        business.app.get(Notices).list(tx, { kind: 'refund-owed', state: 'unresolved' }),
      )
    ).data;

  it('make one order, however often they are sent', async () => {
    const mug = await product();
    const checkout = await open([mug, 2]);
    const [first, ...repeats] = await Promise.all([1, 2, 3].map(() => pay(checkout)));
    await after('PT1H');
    expect(repeats).toEqual([first, first]);
    expect(await shop.list(`/v1/orders?checkoutId=${checkout.id}`)).toMatchObject([
      { id: first.orderId, state: 'fulfilled', total: 2500, items: [{ productId: mug.id, quantity: 2 }] },
    ]);
    expect([await stateOf(checkout), await stockOf(mug)]).toEqual(['completed', { stock: 3, available: 3 }]);
    expect((await shop.post(`/v1/checkouts/${checkout.id}/cancel`)).status).toBe(409);
    expect((await shop.post(`/v1/payments/${first.id}/refund`)).status).toBe(409);
  });

  it.each([{ amount: 1249 }, { currency: 'USD' }])('change nothing with %j', async (change) => {
    const checkout = await open([await product(), 1]);
    expect(await pay(checkout, change)).toMatchObject({ status: 400, errors: [{ field: Object.keys(change)[0] }] });
    expect([await stateOf(checkout), await shop.list('/v1/payments')]).toEqual(['open', []]);
  });

  it('stay paid when the sweep writes during or after their transaction', async () => {
    const mug = await product();
    const checkout = await open([mug, 2]);
    business.clock.advance('PT1H');
    const commit = await shop.uncommitted((tx) =>
      business.app.get(Payments).record(tx, checkout.id, paymentFor(checkout)),
    );
    const during = await shop.within(expiring(checkout));
    await commit();
    expect([during, await shop.within(expiring(checkout))]).toEqual([0, 0]);
    expect([await stateOf(checkout), await stockOf(mug)]).toEqual(['completed', { stock: 3, available: 3 }]);
  });

  it('that lose to expiry are owed back, with a notice until the refund is recorded', async () => {
    const mug = await product();
    const checkout = await open([mug, 2]);
    business.clock.advance('PT1H');
    const commit = await shop.uncommitted(expiring(checkout));
    const [payment] = await Promise.all([pay(checkout), business.someoneWaitsForALock().then(commit)]);
    expect(payment).toMatchObject({ state: 'refund_owed', orderId: null });
    expect([await shop.list('/v1/orders'), await stockOf(mug)]).toEqual([[], { stock: 5, available: 5 }]);
    expect(await shop.list('/v1/payments?state=refund_owed')).toEqual([payment]);
    expect(await owed()).toMatchObject([{ message: expect.stringContaining(payment.id) }]);
    expect((await shop.post(`/v1/payments/${payment.id}/refund`)).body.state).toBe('refunded');
    expect([await owed(), await events('payment')]).toEqual([[], ['payment.refund-owed', 'payment.refunded']]);
  });

  it('are owed back when the checkout was paid already', async () => {
    const checkout = await open([await product(), 1]);
    const payments = await Promise.all(['r1', 'r2'].map((reference) => pay(checkout, { reference })));
    expect(payments.map(({ state }) => state).sort()).toEqual(['accepted', 'refund_owed']);
  });

  it('lose neither money nor stock in a crowd that races the sweep', async () => {
    const [a, b] = [await product({ stock: 40 }), await product({ stock: 40 })];
    const checkouts = await Promise.all(
      Array.from({ length: 40 }, (_, n) => (n % 2 ? open([a, 1], [b, 1]) : open([b, 1], [a, 1]))),
    );
    const [, ...payments] = await Promise.all([after('PT1H'), ...checkouts.map((checkout) => pay(checkout))]);
    const sold = (await shop.list('/v1/orders')).length;
    expect(payments.map(({ state }) => state).sort()).toEqual([
      ...Array(sold).fill('accepted'),
      ...Array(40 - sold).fill('refund_owed'),
    ]);
    expect([await stockOf(a), await stockOf(b)]).toEqual(Array(2).fill({ stock: 40 - sold, available: 40 - sold }));
  });
});
