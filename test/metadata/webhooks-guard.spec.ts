import { expect, it } from '@jest/globals';
import { MetadataModule } from 'tickwork/metadata';
import { AddressGuard } from '../../libs/metadata/src/webhooks/sending/address-guard.js';
import { startWebhooks } from './webhooks-setup.js';

// These addresses are only ever compared: the test network connects to nothing but its own receivers.
const PUBLIC = '93.184.216.34';
const named = ({ port }) => `http://hooks.test:${port}/`;

it.each([
  ...['127.0.0.1', '0.0.0.0', '10.0.0.1', '172.16.0.1', '192.168.0.1', '169.254.1.1', '100.64.0.1', '198.18.0.1'],
  ...['224.0.0.1', '255.255.255.255', '::', '::1', 'fe80::1', 'fec0::1', 'fd00::1', 'ff02::1', 'nonsense'],
  ...['::ffff:10.0.0.1', '::ffff:7f00:1', '::7f00:1', '::ffff:0:a00:1', '64:ff9b::a00:1', '2002:a00:1::', '2001::1'],
])('refuses %s', (address) => {
  expect(new AddressGuard().allows(address)).toBe(false);
});

it('allows public addresses and named ranges', () => {
  const guard = new AddressGuard(['10.1.0.0/16', 'fd00::/8']);
  const allowed = [PUBLIC, `::ffff:${PUBLIC}`, '64:ff9b::5db8:d822', '2606:2800::1', '::ffff:10.1.2.3', 'fd00::1'];
  expect([...allowed, '10.2.0.1'].filter((address) => guard.allows(address))).toEqual(allowed);
  expect(() => MetadataModule.forRoot({ webhooks: { allowedRanges: ['10/8'] } })).toThrow('webhooks.allowedRanges');
});

it('refuses a URL with a guarded address in any spelling, without resolving a name', async () => {
  const { acme, network, subscribe } = await startWebhooks({ allowedRanges: [] });
  const hook = await subscribe(['*'], named);
  for (const host of ['127.0.0.1', '2130706433', '0x7f.1', '[::1]', '[::ffff:127.0.0.1]']) {
    const url = `http://${host}:${hook.port}/`;
    const answers = [
      await acme.post('/v1/endpoints', { url, eventTypes: ['*'] }),
      await acme.patch(hook.path, { url }),
    ];
    for (const { body } of answers) expect(body).toMatchObject({ status: 400, errors: [{ field: 'url' }] });
  }
  expect(network.resolved).toEqual([]);
});

it.each([
  ['a name of a guarded address', ['127.0.0.1'], []],
  ['a name with one guarded address among others', [PUBLIC, '::1'], []],
  ['a connection that ends up at a guarded address', [PUBLIC], ['hooks.test']],
])('sends nothing to %s', async (_, addresses, dialled) => {
  const { network, subscribe, append, advance } = await startWebhooks({ allowedRanges: [] });
  network.names.set('hooks.test', addresses);
  const hook = await subscribe(['*'], named);
  await append('one');
  await advance(0);
  expect([hook.requests, network.dialled]).toEqual([[], dialled]);
  expect(await hook.attempts()).toMatchObject([{ status: null, detail: expect.stringContaining('not public') }]);
});

it('sends nothing to a stored address whose range is no longer allowed', async () => {
  const { network, subscribe, append, advance, sql } = await startWebhooks({ allowedRanges: [] });
  const hook = await subscribe(['*'], named);
  await sql('UPDATE metadata.endpoints SET url = $1', [hook.url]);
  await append('one');
  await advance(0);
  expect([network.dialled, (await hook.attempts())[0].detail]).toEqual([[], expect.stringContaining('not public')]);
});

it('follows no redirect, and reads only the start of an endless answer', async () => {
  const { network, subscribe, append, advance } = await startWebhooks();
  network.names.set('hooks.test', ['127.0.0.1']);
  const [redirecting, endless, target] = [await subscribe(['*'], named), await subscribe(), await network.receiver()];
  redirecting.answerWith(307, { location: target.url });
  endless.answer = (response) => response.writeHead(500).write('x'.repeat(100_000));
  await append('one');
  await advance(0);
  expect([target.requests, await redirecting.attempts()]).toMatchObject([[], [{ status: 307, outcome: 'failed' }]]);
  expect(await endless.attempts()).toMatchObject([{ status: 500, detail: 'x'.repeat(500) }]);
});
