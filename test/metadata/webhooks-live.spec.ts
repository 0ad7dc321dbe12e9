import dns from 'node:dns';
import { afterEach, expect, it, jest } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { Ledger } from 'tickwork/metadata';
import { Doors } from 'tickwork/tenancy';
import { SystemNetwork } from '../../libs/metadata/src/webhooks/sending/network.js';
import { eventually } from '../support/http.js';
import { startService } from '../support/service.js';
import { TestNetwork } from './webhooks-network.js';

const network = new TestNetwork();
let service;
afterEach(async () => {
  jest.restoreAllMocks();
  await service?.stop();
  service = undefined;
  network.close();
});

it('delivers through a real worker, to a range that the setting allows', async () => {
  service = await startService({ withWorker: true, env: { TICKWORK_WEBHOOK_ALLOWED_RANGES: '127.0.0.1/32' } });
  const [acme, receiver] = [await service.workspace(), await network.receiver()];
  const { id, secret } = (await acme.post('/v1/endpoints', { url: receiver.url, eventTypes: ['*'] })).body;
  for (const count of [1, 2]) {
    await service.app
      .get(Doors)
      .workspace(acme.id, (tx) => service.app.get(Ledger).append(tx, [{ type: 'report.due', data: { count } }]));
    await eventually(async () => (await acme.list(`/v1/endpoints/${id}/attempts`)).length === count);
  }
  const verified = receiver.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers).data);
  expect(verified).toEqual([{ count: 1 }, { count: 2 }]);
});

it('connects to the address that was checked, and does not resolve the name again', async () => {
  const { port } = await network.receiver();
  const lookup = jest.spyOn(dns, 'lookup').mockImplementation(() => {
    throw new Error('No name may be resolved');
  });
  const destination = { protocol: 'http:', hostname: 'localhost', port, addresses: ['127.0.0.1'] };
  const socket = await new SystemNetwork().connect(destination);
  expect([socket.remoteAddress, lookup.mock.calls]).toEqual(['127.0.0.1', []]);
  socket.destroy();
});
