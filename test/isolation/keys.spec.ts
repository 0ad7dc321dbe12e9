import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Client } from '../support/http.js';
import { startService } from '../support/service.js';

let service, document, routes;

beforeAll(async () => {
  service = await startService();
  document = (await service.anonymous.get('/openapi.json')).body;
  routes = Object.entries(document.paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
});
afterAll(() => service.stop());

it('leaves only health, metrics and signed webhooks without a key', () => {
  const open = routes.filter(({ security }) => !security).map(({ path }) => path);
  expect(open.sort()).toEqual(['/health/live', '/health/ready', '/metrics', '/v1/stripe/webhooks/{workspaceId}']);
});

it('refuses every other route to no key, a made-up key and the other kind of key', async () => {
  const [workspace, madeUp] = [await service.workspace(), new Client(service.url, `tw_${'a'.repeat(43)}`)];
  const guarded = routes.filter(({ security }) => security);
  expect(guarded.length).toBeGreaterThan(20);
  for (const { method, path, security } of guarded) {
    const forOperator = path.startsWith('/v1/admin/');
    expect(security).toEqual([forOperator ? { adminKey: [] } : { workspaceKey: [] }]);
    for (const client of [service.anonymous, madeUp, forOperator ? workspace : service.admin]) {
      const { status } = await client.send(method, path.replace(/\{\w+\}/g, randomUUID()));
      expect([method, path, status]).toEqual([method, path, 401]);
    }
  }
});

it('documents Idempotency-Key on every POST that takes a key, and every schema that it refers to', () => {
  for (const { parameters } of routes.filter(({ method, security }) => method === 'POST' && security)) {
    expect(parameters).toContainEqual(expect.objectContaining({ name: 'Idempotency-Key' }));
  }
  const referred = [...JSON.stringify(document).matchAll(/#\/components\/schemas\/(\w+)/g)].map((match) => match[1]);
  expect(referred.filter((name) => !document.components.schemas[name])).toEqual([]);
});

it('opens Bull Board to the admin key alone, and only for reading', async () => {
  const basic = (password) => ({ authorization: `Basic ${btoa(`anyone:${password}`)}` });
  for (const path of ['/admin/queues', '/admin/queues/api/queues']) {
    const refused = await service.anonymous.get(path, basic('wrong'));
    expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, expect.stringMatching(/^Basic/)]);
    expect((await (await service.workspace()).get(path)).status).toBe(401);
    expect((await service.admin.get(path)).status).toBe(200);
    expect((await service.anonymous.get(path, basic(service.settings.adminKey))).status).toBe(200);
  }
  const [{ name }] = (await service.admin.get('/admin/queues/api/queues')).body.queues;
  expect((await service.admin.send('PUT', `/admin/queues/api/queues/${name}/pause`)).status).toBe(403);
  expect((await service.anonymous.get('/v1/admin/workspaces', basic(service.settings.adminKey))).status).toBe(401);
});
