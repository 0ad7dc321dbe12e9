import { randomUUID } from 'node:crypto';
import { OrdersModule, ProviderInbox } from 'tickwork/orders';
import { Notices } from 'tickwork/scheduling';
import { startBusiness } from '../metadata/business.js';
import { MemoryProvider } from './memory-provider.js';

export const HOSTED = { provider: 'memory', successUrl: 'https://shop.example/thanks' };

Reflect.getMetadata('providers', OrdersModule).push(MemoryProvider);

/** The business modules with a provider in memory. */
export async function startStore() {
  const business = await startBusiness('2027-01-31T09:00:00Z');
  return {
    ...business,
    provider: business.app.get(MemoryProvider),
    after: (duration) => business.returnAt(business.clock.plus(duration)),

    async shop() {
      const shop = await business.workspace();
      return Object.assign(shop, {
        product: (change?) =>
          shop.create('/v1/products', {
            sku: randomUUID(),
            name: 'Mug',
            price: 1250,
            currency: 'EUR',
            stock: 5,
            ...change,
          }),
        open: ({ id }, quantity = 1) =>
          shop.create('/v1/checkouts', { customerRef: 'c1', items: [{ productId: id, quantity }] }),
        host: ({ id }) => shop.create(`/v1/checkouts/${id}/hosted-payments`, HOSTED),
        payByHand: ({ id, total }) =>
          shop.create(`/v1/checkouts/${id}/payments`, { reference: 'r1', amount: total, currency: 'EUR' }),
        notify: (session) =>
          business.app.get(ProviderInbox).receive(shop.id, 'memory', { id: `${session.id}-${session.state}`, session }),
        read: async (kind, { id }) => (await shop.get(`/v1/${kind}/${id}`)).body,
        events: async (prefix) =>
          (await shop.list('/v1/events')).map(({ type }) => type).filter((type) => type.startsWith(prefix)),
        /** The messages of this workspace's unresolved causes of a kind, by ref. */
        troubles: (kind) =>
          business.doors.system(async (tx) => {
            const notices = business.app.get(Notices);
            const found = {};
            for (const { id } of (await notices.list(tx, { kind, state: 'unresolved' })).data) {
              for (const cause of (await notices.causes(tx, id, { limit: 1000 })).data) {
                if (cause.workspaceId === shop.id) found[cause.ref] = cause.message;
              }
            }
            return found;
          }),
      });
    },
  };
}
