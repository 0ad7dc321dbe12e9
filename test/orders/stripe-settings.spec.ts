import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { StripeOptionsModule } from 'tickwork/orders';
import { TestClock } from 'tickwork/testing';
import { startApi } from '#api';
import { startWorker } from '#worker';
import { Client, eventually } from '../support/http.js';
import { startService } from '../support/service.js';
import { keepToLoopback, startStripe } from './stripe-server.js';

const clock = new TestClock('2027-03-01T00:00:00Z');
let stripe, service, options;

afterAll(keepToLoopback());
beforeAll(async () => {
  stripe = await startStripe(() => clock.now());
  options = { clock, imports: [StripeOptionsModule.forRoot({ apiUrl: stripe.url })] };
  service = await startService(options);
});
afterAll(() => Promise.all([service.stop(), stripe.stop()]));

async function setUp() {
  const [shop, { credentials }] = [await service.workspace(), stripe.newAccount()];
  const { body } = await shop.send('PUT', '/v1/stripe', credentials);
  const signed = (age?) =>
    stripe.signed(stripe.event('customer.created', { name: 'Zoë' }), credentials.webhookSecret, age);
  return { shop, credentials, setup: body, path: body.webhookPath, signed };
}

const statusOf = async (path, request, { url } = service) => (await new Client(url).post(path, ...request)).status;

it('stores the secrets encrypted, and never answers with them', async () => {
  const { shop, setup } = await setUp();
  expect(setup).toEqual({
    mode: 'test',
    webhookPath: `/v1/stripe/webhooks/${shop.id}`,
    updatedAt: '2027-03-01T00:00:00.000Z',
  });
  expect((await shop.get('/v1/stripe')).body).toEqual(setup);
  const [{ credentials }] = await service.database.dataSource.query('SELECT credentials FROM orders.stripe_settings');
  expect(credentials.toString('latin1')).not.toMatch(/sk_test|whsec_/);
});

it('replaces and removes one workspace’s secrets alone', async () => {
  const [one, other] = [await setUp(), await setUp()];
  const pasted = { secretKey: ' rk_live_madeUpForTests\n', webhookSecret: 'whsec_madeUpForTests' };
  expect((await one.shop.send('PUT', '/v1/stripe', pasted)).body.mode).toBe('live');
  expect(await statusOf(one.path, one.signed())).toBe(400);
  expect((await one.shop.delete('/v1/stripe')).status).toBe(204);
  expect((await one.shop.get('/v1/stripe')).status).toBe(404);
  expect(await statusOf(other.path, other.signed())).toBe(204);
});

it.each([
  { secretKey: 'pk_test_hunter2hunter2' },
  { secretKey: 'sk_test_hunter2\r\nhunter2' },
  { webhookSecret: null },
  { webhookSecret: 'hunter2' },
  { apiUrl: 'hunter2' },
])('refuses %j without repeating it', async (change) => {
  const { shop, credentials } = await setUp();
  const { status, body } = await shop.send('PUT', '/v1/stripe', { ...credentials, ...change });
  expect([status, body.errors.map(({ field }) => field)]).toEqual([400, Object.keys(change)]);
  expect(JSON.stringify(body)).not.toContain('hunter2');
});

it('takes only events that the workspace’s secret signed in the last five minutes', async () => {
  const [{ path, signed }, other] = [await setUp(), await setUp()];
  const [body, headers] = signed();
  expect(await statusOf(path, signed(300))).toBe(204);
  expect(await statusOf(path, signed(301))).toBe(400);
  expect(await statusOf(path, other.signed())).toBe(400);
  expect(await statusOf(path, [`${body} `, headers])).toBe(400);
  expect(await statusOf(path, [body, { 'stripe-signature': 't=1,v1=' }])).toBe(400);
  expect(await statusOf(path, [body])).toBe(400);
  expect(await statusOf(path, ['', headers])).toBe(400);
  expect(await statusOf(path, [body, { ...headers, 'content-type': 'text/plain' }])).toBe(415);
  for (const id of [randomUUID(), 'nobody']) expect(await statusOf(`/v1/stripe/webhooks/${id}`, signed())).toBe(404);
});

it('starts a payment by the manual’s example', async () => {
  const [shop, { credentials }] = [await service.workspace(), stripe.newAccount()];
  const product = await shop.post('/v1/products', { sku: 'pro', name: 'Pro', price: 1250, currency: 'EUR' });
  const checkout = await shop.post('/v1/checkouts', {
    customerRef: 'c1',
    items: [{ productId: product.body.id, quantity: 1 }],
  });
  const [, script] = /```sh\n(.*?)```/s.exec(readFileSync('docs/stripe.md', 'utf8'));
  const env = {
    PATH: process.env.PATH,
    URL: service.url,
    KEY: shop.key,
    CHECKOUT: checkout.body.id,
    STRIPE_KEY: credentials.secretKey,
    STRIPE_WEBHOOK_SECRET: credentials.webhookSecret,
  };
  const { stdout } = await promisify(execFile)('sh', ['-c', script], { env });
  expect(stdout).toContain('"url":"https://checkout.example/');
});

it('moves the secrets to a new key, and tells when the old one may go', async () => {
  await service.database.dataSource.query('DELETE FROM orders.stripe_settings');
  const shops = [await setUp(), await setUp()];
  const rotated = { ...service.settings, secretKey: 'n'.repeat(32) };
  const api = await startApi(rotated, options);
  const worker = await startWorker({ ...rotated, previousSecretKeys: [service.settings.secretKey] }, options);
  try {
    const left = async () =>
      (await new Client(api.url, rotated.adminKey).get('/v1/admin/sweeps/orders.secrets/dry-run')).body.passes[0].found;
    const statuses = () => Promise.all(shops.map(({ path, signed }) => statusOf(path, signed(), api)));
    expect([await left(), await statuses()]).toEqual([2, [500, 500]]);
    await service.admin.post('/v1/admin/sweeps/orders.secrets/run');
    await eventually(async () => (await left()) === 0);
    expect(await statuses()).toEqual([204, 204]);
  } finally {
    await Promise.all([worker.stop(), api.stop()]);
  }
});
