import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { startStore } from './store.js';

let store, shop;
beforeAll(async () => void (store = await startStore()));
beforeEach(async () => void (shop = await store.shop()));
afterAll(() => store.stop());

const buy = async (product, quantity?) => shop.payByHand(await shop.open(product, quantity));
const cancel = ({ orderId }, body?) => shop.post(`/v1/orders/${orderId}/cancel`, body);
const licence = () => shop.product({ entitlement: { key: 'pro', duration: 'P10D' } });
const check = async () => (await shop.get('/v1/entitlements/check?customerRef=c1&key=pro')).body;
const activeFor = (duration) => ({ active: true, expiresAt: store.clock.plus(duration).toISOString() });
const INACTIVE = { active: false, expiresAt: null };

describe('a product', () => {
  it('changes for later checkouts only', async () => {
    const product = await licence();
    const checkout = await shop.open(product);
    const change = async (body) => (await shop.patch(`/v1/products/${product.id}`, body)).body;
    expect(await change({ price: 2000 })).toMatchObject({ name: 'Mug', price: 2000, entitlement: { key: 'pro' } });
    expect(await change({ entitlement: null })).toMatchObject({ price: 2000, entitlement: null });
    expect(await change({ price: 300, currency: 'jpy' })).toMatchObject({ currency: 'JPY' });
    expect(await change({ currency: 'USD' })).toMatchObject({ status: 400, errors: [{ field: 'price' }] });
    expect(await change({ stock: 1 })).toMatchObject({ status: 400, errors: [{ field: 'stock' }] });
    await shop.payByHand(checkout);
    expect([checkout.total, await check()]).toEqual([1250, activeFor('P10D')]);
  });

  it('is restocked, and never written off below what is reserved', async () => {
    const restock = async ({ id }, quantity) => (await shop.post(`/v1/products/${id}/restock`, { quantity })).body;
    const mug = await shop.product();
    await shop.open(mug, 2);
    expect(await restock(mug, 3)).toMatchObject({ stock: 8, available: 6 });
    expect(await restock(mug, -7)).toMatchObject({ status: 409, available: 6 });
    expect(await restock(mug, -6)).toMatchObject({ stock: 2, available: 0 });
    expect(await restock(await shop.product({ stock: undefined }), 1)).toMatchObject({ status: 409 });
  });
});

describe('a cancelled order', () => {
  it('is owed back, loses its entitlement, and returns its stock once if asked to', async () => {
    const product = await licence();
    const payment = await buy(product, 2);
    await Promise.all([1, 2].map(() => cancel(payment, { restock: true })));
    expect([await check(), (await shop.read('products', product)).available]).toEqual([INACTIVE, 5]);
    expect(await shop.list('/v1/entitlements')).toMatchObject([{ state: 'revoked' }]);
    expect(Object.keys(await shop.troubles('refund-owed'))).toEqual([payment.id]);
    await shop.post(`/v1/payments/${payment.id}/refund`);
    expect(await shop.events('order')).toEqual(['order.paid', 'order.fulfilled', 'order.cancelled', 'order.refunded']);
  });

  it('takes back only the unused time that it bought', async () => {
    const product = await licence();
    const [used, current, next, last] = [
      await buy(product),
      await buy(product),
      await buy(product),
      await buy(product),
    ];
    store.clock.advance('P14D');
    for (const [payment, left] of [
      [used, activeFor('P26D')],
      [current, activeFor('P20D')],
      [last, activeFor('P10D')],
      [next, INACTIVE],
    ]) {
      await cancel(payment);
      expect(await check()).toEqual(left);
    }
    expect((await shop.read('products', product)).stock).toBe(1);
  });

  it('that was free owes nothing', async () => {
    expect((await cancel(await buy(await shop.product({ price: 0 })))).body.state).toBe('refunded');
    expect(await shop.troubles('refund-owed')).toEqual({});
  });
});

describe('an entitlement', () => {
  it('checks as inactive from its instant, with no sweep', async () => {
    expect(await check()).toEqual(INACTIVE);
    await buy(await licence());
    store.clock.advance(10 * 86_400_000 - 1);
    expect((await check()).active).toBe(true);
    store.clock.advance(1);
    expect(await check()).toEqual(INACTIVE);
  });

  it('is announced once for each expiry date, a week ahead', async () => {
    const product = await licence();
    await buy(product);
    const counts = [];
    for (const wait of ['P2D', 'P1D', 'P1D', 'buy', 'P8D', 'P1D', 'P1D']) {
      await (wait === 'buy' ? buy(product) : store.after(wait));
      counts.push((await shop.events('entitlement.expiring')).length);
    }
    expect(counts).toEqual([0, 1, 1, 1, 1, 2, 2]);
  });
});
