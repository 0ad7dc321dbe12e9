import { afterEach } from '@jest/globals';
import { Ledger } from 'tickwork/metadata';
import { Notices } from 'tickwork/scheduling';
import { startBusiness } from './business.js';
import { TestNetwork } from './webhooks-network.js';

const stops = [];
afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

/** A workspace whose endpoints can reach nothing but the test's own receivers. */
export async function startWebhooks({ now = '2027-01-01T12:00:00Z', allowedRanges = ['127.0.0.1/32'], ...rest } = {}) {
  const network = new TestNetwork();
  const business = await startBusiness(now, { ...rest, webhooks: { allowedRanges, network } });
  stops.push(async () => {
    network.close();
    await business.stop();
  });
  const acme = await business.workspace();
  return {
    ...business,
    network,
    acme,
    advance: (by) => business.driver.advance(by, { sweeps: 'latest' }),
    append: (...types) =>
      acme.within((tx) =>
        business.app.get(Ledger).append(
          tx,
          types.map((type) => ({ type, data: { name: 'Zoë' } })),
        ),
      ),
    async subscribe(eventTypes = ['*'], urlOf = (receiver) => receiver.url) {
      const receiver = await network.receiver();
      const { id, secret } = await acme.create('/v1/endpoints', { url: urlOf(receiver), eventTypes });
      const path = `/v1/endpoints/${id}`;
      return Object.assign(receiver, {
        ...{ id, secret, path },
        read: async () => (await acme.get(path)).body,
        post: async (action, body) => (await acme.post(`${path}/${action}`, body)).body,
        entries: () => acme.list(`${path}/entries`),
        attempts: async (query = '') => (await acme.list(`${path}/attempts?${query}`)).reverse(),
      });
    },
    async openNotices() {
      const { data } = await business.doors.system((tx) => business.app.get(Notices).list(tx, { state: 'open' }));
      return data.map(({ kind }) => kind);
    },
  };
}
