import { expect, test } from '@jest/globals';
import { DAY, newId } from '#foundation';
import { tickwork } from '../commands/command.js';
import { createDatabase } from '../support/database.js';
import { Client, eventually } from '../support/http.js';
import { testEnvironment } from '../support/service.js';

const URL_IN_LOG = /(http:\/\/127\.0\.0\.1:\d+)/;

test('one api and two workers run the three flows, with nothing doubled', async () => {
  const database = await createDatabase();
  const settings = { ...testEnvironment(database.url), TICKWORK_LOG_LEVEL: 'info' };
  const processes = ['api', 'worker', 'worker'].map((mode) => tickwork(mode, settings));
  const [url] = await Promise.all(processes.map((started) => started.prints(URL_IN_LOG)));
  const admin = new Client(url, settings.TICKWORK_ADMIN_KEY);
  const workspace = (await admin.post('/v1/admin/workspaces', { name: 'Acme' })).body;
  const acme = new Client(url, workspace.apiKey);
  const create = async (path, body) => {
    const answer = await acme.post(path, body);
    expect(answer).toMatchObject({ status: 201 });
    return answer.body;
  };

  const lastYear = new Date().getUTCFullYear() - 1;
  const subscription = await create('/v1/books/subscriptions', {
    customer: { ref: 'c1', name: 'First customer' },
    currency: 'EUR',
    lines: [{ description: 'Seats', quantity: 3, unitAmount: 1999 }],
    interval: 'P1M',
    start: `${lastYear}-01-31T00:00:00`,
  });
  const monthEnds = Array.from({ length: 24 }, (_, month) => new Date(Date.UTC(lastYear, month + 1, 0)))
    .filter((day) => day <= new Date())
    .map((day) => day.toISOString().slice(0, 10));
  const product = await create('/v1/products', { sku: 'mug', name: 'Mug', price: 900, currency: 'EUR', stock: 5 });
  const items = [{ productId: product.id, quantity: 2 }];
  const checkout = await create('/v1/checkouts', { customerRef: 'c1', items, expiresAt: new Date(Date.now() + 2000) });
  expect((await acme.get(`/v1/products/${product.id}`)).body.available).toBe(3);
  const schedule = await create('/v1/schedules', {
    handler: 'metadata.emit-event',
    owner: { type: 'demo', id: '1' },
    timing: { kind: 'cron', expression: '* * * * * *' },
    payload: { type: 'demo.tick' },
    limit: 4,
  });
  const longAgo = new Date(Date.now() - 91 * DAY);
  await database.dataSource.query(
    `UPDATE metadata.events SET id = $1, occurred_at = $2 WHERE type = 'product.created'`,
    [newId(longAgo), longAgo],
  );

  const succeeded = (scheduleId, count) =>
    eventually(async () => {
      const runs = await acme.list(`/v1/runs?scheduleId=${scheduleId}&state=succeeded`);
      return runs.length >= count && runs;
    });
  const ticks = await succeeded(schedule.id, 4);
  expect(ticks.map(({ dueAt }) => Date.parse(dueAt) - Date.parse(ticks[0].dueAt))).toEqual([0, 1000, 2000, 3000]);
  expect(await succeeded(subscription.scheduleId, monthEnds.length)).toHaveLength(monthEnds.length);
  const invoices = await acme.list(`/v1/books/invoices?subscriptionId=${subscription.id}`);
  expect(invoices.map(({ periodStart, total }) => [periodStart, total])).toEqual(monthEnds.map((day) => [day, 5997]));

  for (const sweep of ['orders', 'metadata.ledger']) {
    const { status, body } = await admin.post(`/v1/admin/sweeps/${sweep}/run`);
    expect(status).toBe(202);
    await eventually(async () => (await admin.get(`/v1/admin/runs/${body.id}`)).body.state === 'succeeded');
  }
  expect((await acme.get(`/v1/checkouts/${checkout.id}`)).body.state).toBe('expired');
  expect((await acme.get(`/v1/products/${product.id}`)).body.available).toBe(5);
  const types = (await acme.list('/v1/events')).map(({ type }) => type);
  const counts = ['demo.tick', 'checkout.expired', 'invoice.prepared', 'product.created'].map(
    (type) => types.filter((other) => other === type).length,
  );
  expect(counts).toEqual([4, 1, monthEnds.length, 0]);
  expect(await admin.list('/v1/admin/notices')).toEqual([]);

  const endings = await Promise.all(processes.map((started) => started.stop()));
  await database.drop();
  expect(endings.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(endings.flatMap(({ output }) => output.match(/metadata\.ledger.*changed 1\b/g) ?? [])).toHaveLength(1);
});
