import { expect } from '@jest/globals';
import { toMilliseconds } from '#foundation';

/** What the outside world knows, without asking the service. */
export interface Model {
  /** All the stock ever put in, by product. */
  supplied: Record<string, number>;
  hostedMoney: Set<string>;
  manualMoney: Set<string>;
  cancelledOrders: Set<string>;
}

/** The histories that a record may have, written apart from the tables that the code follows. */
const HISTORIES = {
  checkout: /^opened( completed| expired| cancelled)?$/,
  payment: /^(started( expired)?|(started )?(accepted|(accepted )?refund-owed( refunded)?))$/,
  order: /^paid( fulfilled)?( cancelled( refunded)?)?$/,
  entitlement: /^(granted( extended| shortened| expiring)*( expired ?| revoked ?|$))+$/,
};

const inStates = (records, ...states) => records.filter(({ state }) => states.includes(state));
const idsOf = (records, field = 'id') => records.map((record) => record[field]).sort();
const unitsOf = (records, id) =>
  records.flatMap(({ items }) => items).reduce((sum, item) => sum + (item.productId === id ? item.quantity : 0), 0);

/** `settled`: the provider has been up, and the sweep undisturbed, for longer than anything lasts. */
export async function expectBooksToBalance(shop, model: Model, provider, { settled }) {
  const kinds = ['products', 'checkouts', 'payments', 'orders', 'entitlements', 'events'];
  const [products, checkouts, payments, orders, entitlements, events] = await Promise.all(
    kinds.map((kind) => shop.list(`/v1/${kind}?limit=1000`)),
  );

  const kept = orders.filter(({ id }) => !model.cancelledOrders.has(id));
  for (const { id, stock, available } of products.filter(({ stock }) => stock !== null)) {
    const unsold = model.supplied[id] - unitsOf(kept, id);
    expect({ stock, available }).toEqual({
      stock: unsold,
      available: unsold - unitsOf(inStates(checkouts, 'open'), id),
    });
    expect(available).toBeGreaterThanOrEqual(0);
  }
  expect(idsOf(orders, 'checkoutId')).toEqual(idsOf(inStates(checkouts, 'completed')));

  for (const [kind, records] of Object.entries({
    checkout: checkouts,
    payment: payments,
    order: orders,
    entitlement: entitlements,
  })) {
    for (const { id, state } of records) {
      const history = events.filter(({ type, data }) => type.startsWith(`${kind}.`) && data[`${kind}Id`] === id);
      const changes = history.map(({ type }) => type.split('.')[1]);
      expect(changes.join(' ')).toMatch(HISTORIES[kind]);
      if (kind === 'entitlement') expectNoTimeLost(history, orders);
      else
        expect(changes.at(-1)).toBe({ open: 'opened', pending: 'started', refund_owed: 'refund-owed' }[state] ?? state);
    }
  }
  if (!settled) return;

  expect([...inStates(checkouts, 'open'), ...inStates(payments, 'pending'), ...inStates(orders, 'paid')]).toEqual([]);
  expect(idsOf(inStates(payments, 'accepted', 'refund_owed', 'refunded'))).toEqual(
    [...model.hostedMoney, ...model.manualMoney].sort(),
  );
  const owed = await shop.troubles('refund-owed');
  for (const id of [...model.hostedMoney, ...model.manualMoney]) {
    const fulfilled = inStates(orders, 'fulfilled').filter(({ paymentId }) => paymentId === id);
    const givenBack = model.hostedMoney.has(id) ? provider.refundsOf(id).length : Number(id in owed);
    expect({ id, outcomes: fulfilled.length + givenBack }).toEqual({ id, outcomes: 1 });
  }
  const entitling = inStates(orders, 'fulfilled').filter(({ items }) => items.some(({ entitlement }) => entitlement));
  const grants = events
    .filter(({ type }) => /^entitlement\.(granted|extended)/.test(type))
    .map(({ data }) => data.orderId);
  expect(grants.filter((id) => !model.cancelledOrders.has(id)).sort()).toEqual(idsOf(entitling));
  expect([await shop.troubles('record-quarantined'), await shop.troubles('payment-stuck')]).toEqual([{}, {}]);
}

/** Each purchase adds all of its time, and nothing expires before the end that the last one gave it. */
function expectNoTimeLost(history, orders) {
  let end = 0;
  for (const { type, data, occurredAt } of history) {
    const { items = [] } = orders.find(({ id }) => id === data.orderId) ?? {};
    const bought = items.reduce(
      (sum, { entitlement, quantity }) =>
        sum + (entitlement ? quantity * toMilliseconds(entitlement.duration, 'duration') : 0),
      0,
    );
    const [at, expiresAt] = [Date.parse(occurredAt), Date.parse(data.expiresAt)];
    if (type === 'entitlement.granted') expect(expiresAt).toBe(at + bought);
    if (type === 'entitlement.extended') expect(expiresAt).toBe(end + bought);
    if (type === 'entitlement.expired') expect([expiresAt, at >= end]).toEqual([end, true]);
    end = expiresAt;
  }
}
