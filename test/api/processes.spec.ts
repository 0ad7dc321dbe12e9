import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterEach, expect, it } from '@jest/globals';
import { startApi } from '#api';
import { startRedis } from '#local-servers';
import { readSettings } from '#runtime';
import { startWorker } from '#worker';
import { createEmptyDatabase } from '../support/database.js';
import { Client, eventually } from '../support/http.js';
import { startService, testEnvironment } from '../support/service.js';
import { HandlersModule } from './handlers.module.js';
import { createNotesTable, NotesModule, pause } from './notes.module.js';

const cleanUps = [];
afterEach(async () => {
  while (cleanUps.length > 0) await cleanUps.pop()();
});

async function started(starting) {
  const service = await starting;
  cleanUps.push(() => service.stop());
  return service;
}

/** A port of the test's own, where every connection is dropped. */
async function deadPort() {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanUps.push(() => server.close());
  return server.address().port;
}

const dueNow = {
  handler: 'test.open',
  owner: { type: 'a', id: '1' },
  timing: { kind: 'once', at: '2020-01-01T00:00:00Z' },
};

it('runs what the api saved in a worker, which serves only health and metrics', async () => {
  const service = await started(startService({ imports: [HandlersModule] }));
  const client = await service.workspace();
  const { id } = (await client.post('/v1/schedules', dueNow)).body;
  const { url } = await started(startWorker(service.settings, { imports: [HandlersModule] }));
  const worker = new Client(url, client.key);

  await eventually(async () => (await client.list(`/v1/runs?scheduleId=${id}&state=succeeded`))[0]);
  const counted = 'tickwork_runs_total{handler="test.open",state="succeeded"} 1';
  await eventually(async () => (await worker.get('/metrics')).body.includes(counted));
  const metrics = (await worker.get('/metrics')).body;
  expect(metrics).toContain('tickwork_run_lateness_seconds_count{handler="test.open"} 1');
  expect(metrics.split('\n').filter((line) => !/^(tickwork_|#|$)/.test(line))).toEqual([]);
  expect((await service.anonymous.get('/metrics')).body).not.toContain(counted);
  expect((await worker.get('/health/ready')).body.status).toBe('ready');
  for (const path of ['/v1/runs', '/docs', '/admin/queues']) expect((await worker.get(path)).body.status).toBe(404);
});

it('reads and writes with Redis down, and says that it is down', async () => {
  const env = { REDIS_URL: `redis://127.0.0.1:${await deadPort()}` };
  const service = await started(startService({ env, imports: [HandlersModule] }));
  const client = await service.workspace();
  expect((await client.post('/v1/schedules', dueNow)).status).toBe(201);
  expect(await client.get('/health/ready')).toMatchObject({ status: 200, body: { status: 'degraded', redis: 'down' } });
  expect((await service.admin.get('/admin/queues/api/queues')).body.status).toBe(503);
  const worker = await started(startWorker(service.settings));
  expect(await new Client(worker.url).get('/health/ready')).toMatchObject({ status: 503, body: { redis: 'down' } });
});

it('stops a worker that has lost Redis', async () => {
  const redis = await started(startRedis());
  const service = await started(startService({ withWorker: true, env: { REDIS_URL: redis.url } }));
  const redisIs = (state) =>
    eventually(async () => (await service.anonymous.get('/health/ready')).body.redis === state);
  await redisIs('up');
  await redis.halt({ crash: true });
  await redisIs('down');
  await expect(service.stop()).resolves.toBeUndefined();
});

it('is live but not ready while a migration is pending, or PostgreSQL is gone', async () => {
  const service = await started(startService());
  const client = await service.workspace();
  await service.database.dataSource.query(`DELETE FROM tickwork_migrations.applied WHERE name LIKE 'Roles%'`);
  expect(await client.get('/health/ready')).toMatchObject({
    status: 503,
    body: { postgres: 'up', pendingMigrations: ['Roles1798761600000'] },
  });
  await service.database.drop();
  expect(await client.get('/health/ready')).toMatchObject({ status: 503, body: { postgres: 'down' } });
  expect((await client.get('/v1/runs')).body.status).toBe(503);
  expect((await client.get('/health/live')).status).toBe(200);
});

it('finishes a request that is under way when it stops', async () => {
  const service = await started(startService({ imports: [NotesModule] }));
  await createNotesTable(service.database.dataSource);
  const client = await service.workspace();
  const api = await started(startApi(service.settings, { imports: [NotesModule] }));
  let release;
  pause.released = new Promise((resolve) => (release = resolve));
  const reached = new Promise((resolve) => (pause.reached = resolve));
  const answer = new Client(api.url, client.key).post('/v1/notes', { text: 'last', after: 'pause' });
  await reached;
  const stopped = api.stop();
  await expect(fetch(`${api.url}/health/live`)).rejects.toThrow();
  release();
  await stopped;
  expect((await answer).status).toBe(201);
  expect(await client.list('/v1/notes')).toEqual(['last']);
});

it('says what to mend when it cannot start', async () => {
  const { settings, url } = await started(startService());
  const databaseUrl = `postgres://nobody@127.0.0.1:${await deadPort()}/none`;
  await expect(startApi({ ...settings, databaseUrl })).rejects.toThrow(/DATABASE_URL/);
  await expect(startApi({ ...settings, port: Number(new URL(url).port) })).rejects.toThrow(/EADDRINUSE.*PORT/);
  const empty = await createEmptyDatabase();
  cleanUps.push(() => empty.drop());
  await expect(started(startWorker(readSettings(testEnvironment(empty.url))))).rejects.toThrow(/tickwork migrate/);
});
