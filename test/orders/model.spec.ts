import { afterAll, beforeAll, expect, it, jest } from '@jest/globals';
import fc from 'fast-check';
import { Ledger } from 'tickwork/metadata';
import { ProviderDown } from 'tickwork/orders';
import { expectBooksToBalance, type Model } from './model.js';
import { HOSTED, startStore } from './store.js';

const SEEDS = (process.env.ORDERS_SEEDS ?? '1,2,3').split(',').map(Number);
const ROUNDS = 22;
const AT_ONCE = 7;
const STOCK = 14;
const WEIGHTS = {
  open: 6,
  host: 5,
  pay: 5,
  notify: 4,
  complete: 2,
  payByHand: 2,
  cancel: 1,
  cancelOrder: 1,
  restock: 1,
};

const anyAction = fc.record({
  name: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name))),
  n: fc.nat(999),
});
const oneIn = (n) => fc.nat(n - 1).map((value) => value === 0);
const anyRound = fc.record({
  actions: fc.array(anyAction, { minLength: AT_ONCE, maxLength: AT_ONCE }),
  minutes: fc.constantFrom(1, 1, 2, 10, 30),
  isDown: oneIn(6),
  losesAnswersOf: fc.constantFrom([], ['refund'], ['refund', 'expireSession'], ['createSession', 'lookUpSession']),
  killAfterAppends: fc.nat(14),
});

let store,
  appendsUntilKill = -1,
  kills = 0;
beforeAll(async () => {
  store = await startStore();
  // To PostgreSQL, a killed worker is a connection that ends in the middle of a transaction.
  const ledger = store.app.get(Ledger);
  const append = ledger.append.bind(ledger);
  jest.spyOn(ledger, 'append').mockImplementation(async (tx, events) => {
    await append(tx, events);
    if (appendsUntilKill-- !== 0) return;
    const [{ pid }] = await tx.query('SELECT pg_backend_pid() AS pid');
    await store.sql('SELECT pg_terminate_backend($1, 5000)', [pid]);
    kills++;
  });
});
afterAll(() => store.stop());

/** What customers and staff do. The model learns only from answers, and a killed request has changed nothing. */
function actionsFor(shop, products, model: Model) {
  const { provider } = store;
  const checkouts = [];
  const links = [];
  const recent = (list, n) => list.at(-1 - (n % Math.min(list.length, 5)));
  const post = async (path, body?) => {
    const answer = await shop.post(path, body);
    expect([200, 201, 409, 503]).toContain(answer.status);
    return answer.status < 300 ? answer.body : undefined;
  };
  const about = (list, act) => (n) => list.length > 0 && act(recent(list, n), n);
  const tell = (session) =>
    shop.notify(session).catch((error) => expect(error.message).toMatch(/terminat|connection/i));
  return {
    async open(n) {
      const items = (n % 2 ? products : products.toReversed())
        .slice(0, 1 + (n % 3))
        .map(({ id }) => ({ productId: id, quantity: 1 + (n % 2) }));
      const checkout = await post('/v1/checkouts', {
        customerRef: `c${n % 3}`,
        items,
        expiresAt: store.clock.plus(`PT${2 + (n % 20)}M`),
      });
      if (checkout) checkouts.push(checkout);
    },
    host: about(checkouts, async ({ id }) => {
      const payment = await post(`/v1/checkouts/${id}/hosted-payments`, HOSTED);
      if (payment?.url) links.push(payment);
    }),
    pay: about(links, (link, n) => {
      const session = provider.pay(link, n % 5 === 0 ? { amount: link.amount - 1 } : {});
      if (session.state === 'paid') model.hostedMoney.add(link.id);
      return n % 2 && tell(session);
    }),
    notify: about(links, ({ id }, n) => tell({ ...provider.sessions.get(id), ...(n % 4 === 0 && { state: 'open' }) })),
    complete: about(links, ({ checkoutId }) => post(`/v1/checkouts/${checkoutId}/complete`)),
    payByHand: about(checkouts, async ({ id, total }, n) => {
      const payment = await post(`/v1/checkouts/${id}/payments`, {
        reference: `r${n % 2}`,
        amount: total,
        currency: 'EUR',
      });
      if (payment) model.manualMoney.add(payment.id);
    }),
    cancel: about(checkouts, ({ id }) => post(`/v1/checkouts/${id}/cancel`)),
    async cancelOrder(n) {
      const orders = await shop.list('/v1/orders');
      const order = orders.length > 0 && (await post(`/v1/orders/${recent(orders, n).id}/cancel`, { restock: true }));
      if (order) model.cancelledOrders.add(order.id);
    },
    async restock(n) {
      const { id } = products[n % 2];
      if (await post(`/v1/products/${id}/restock`, { quantity: 3 })) model.supplied[id] += 3;
    },
  };
}

it.each(SEEDS)(
  'keeps stock, money and entitlements right through requests, sweeps and kills (seed %i)',
  async (seed) => {
    const { provider } = store;
    const shop = await store.shop();
    const products = [
      await shop.product({ stock: STOCK }),
      await shop.product({ stock: STOCK, entitlement: { key: 'pro', duration: 'PT20M' } }),
      await shop.product({ stock: undefined, entitlement: { key: 'pro', duration: 'PT5M' } }),
    ];
    const supplied = { [products[0].id]: STOCK, [products[1].id]: STOCK };
    const model: Model = { supplied, hostedMoney: new Set(), manualMoney: new Set(), cancelledOrders: new Set() };
    const actions = actionsFor(shop, products, model);
    kills = 0;

    for (const round of fc.sample(anyRound, { seed, numRuns: ROUNDS, unbiased: true })) {
      provider.down = new Set(round.isDown ? [shop.id] : []);
      provider.onAnswer = (call) =>
        round.losesAnswersOf.includes(call) && Promise.reject(new ProviderDown('connection reset'));
      appendsUntilKill = round.killAfterAppends;
      await Promise.all([store.after(`PT${round.minutes}M`), ...round.actions.map(({ name, n }) => actions[name](n))]);
      await expectBooksToBalance(shop, model, provider, { settled: false });
    }

    Object.assign(provider, { down: new Set(), onAnswer() {} });
    appendsUntilKill = -1;
    for (const wait of ['PT2H', 'P1D']) await store.after(wait);
    await expectBooksToBalance(shop, model, provider, { settled: true });
    expect(Math.min(kills, model.hostedMoney.size, model.manualMoney.size)).toBeGreaterThan(0);
  },
  120_000,
);
