import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { type AddressInfo, connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { createEmptyDatabase, redisUrl } from '../support/database.js';
import { type Command, launch, tickwork, type Variables } from './command.js';

const scratch = mkdtempSync(join(tmpdir(), `tickwork's dev-`));
chmodSync(scratch, 0o755);
afterAll(() => rmSync(scratch, { recursive: true }));

// One folder serves most tests, since making a cluster is their slowest step.
const folder = join(scratch, 'data');
const dev = (settings: Variables = {}) => tickwork('dev', { TICKWORK_DATA_DIR: folder, ...settings });
const ofServers = (file: string) =>
  ['postgres', 'redis'].map((server) => parseInt(readFileSync(join(folder, server, file), 'utf8')));

async function ready(command: Command) {
  const url = await command.prints(/running at (\S+)\n/);
  return { ...command, url, adminKey: await command.prints(/Admin key: (.+)\n/) };
}

async function createWorkspace({ url, adminKey }: { url: string; adminKey: string }): Promise<string> {
  const response = await fetch(`${url}/v1/admin/workspaces`, {
    method: 'POST',
    headers: { authorization: `Bearer ${adminKey}`, 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'Acme' }),
  });
  expect(response.status).toBe(201);
  return (await response.json()).apiKey;
}

async function statusFor(url: string, apiKey: string) {
  return (await fetch(`${url}/v1/schedules`, { headers: { authorization: `Bearer ${apiKey}` } })).status;
}

function serversListening() {
  const isListening = (port: number) =>
    new Promise((resolve) => {
      const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
      socket.on('error', () => resolve(false));
    });
  return Promise.all(ofServers('port').map(isListening));
}

test('Ctrl-C stops the servers, and the next start has the same data and keys', async () => {
  const first = await ready(dev());
  const apiKey = await createWorkspace(first);
  for (const secret of ['settings.json', 'dev.env', 'postgres/password', 'redis/password', 'redis/redis.conf']) {
    expect([secret, statSync(join(folder, secret)).mode & 0o777]).toEqual([secret, 0o600]);
  }
  expect((await first.pressControlC()).code).toBe(0);
  expect(await serversListening()).toEqual([false, false]);

  const second = await ready(dev());

  expect(second.adminKey).toBe(first.adminKey);
  expect(await statusFor(second.url, apiKey)).toBe(200);
});

test('a request under way at Ctrl-C still reaches the database', async () => {
  const service = await ready(dev());
  const headers = { authorization: `Bearer ${service.adminKey}`, 'content-type': 'application/json' };
  const slow = request(`${service.url}/v1/admin/workspaces`, {
    method: 'POST',
    headers: { ...headers, expect: '100-continue', connection: 'close' },
  });
  await once(slow, 'continue');

  const ended = service.pressControlC();
  await service.prints(/is stopping/);
  const [response] = await once(slow.end(JSON.stringify({ name: 'Late' })), 'response');

  expect(response.resume().statusCode).toBe(201);
  expect((await ended).code).toBe(0);
});

test.each([
  { killed: 'it alone', withServers: false },
  { killed: 'it and its servers', withServers: true },
])('it recovers from kill -9 of $killed', async ({ withServers }) => {
  const first = await ready(dev());
  const apiKey = await createWorkspace(first);
  const oldPorts = ofServers('port');
  await first.stop('SIGKILL');
  expect(await serversListening()).toEqual([true, true]);
  if (withServers) for (const pid of ofServers('server.pid')) process.kill(pid, 'SIGKILL');

  const second = await ready(dev());

  expect(await statusFor(second.url, apiKey)).toBe(200);
  expect(ofServers('port')).toEqual(oldPorts);
  expect((await second.stop()).code).toBe(0);
  expect(await serversListening()).toEqual([false, false]);
});

test('a second copy on the same folder is refused, and the first goes on', async () => {
  const first = await ready(dev());

  const second = await dev().ended;

  expect(second.code).toBe(1);
  expect(second.output).toContain(`is in use by another Tickwork (process ${first.pid})`);
  expect(await statusFor(first.url, await createWorkspace(first))).toBe(200);
  expect(existsSync(join(folder, 'dev.env'))).toBe(true);
});

test('separate processes reach its servers through the file that it names', async () => {
  const service = await ready(dev());
  const apiKey = await createWorkspace(service);
  const load = await service.prints(/\((\. .+) && WORKER_PORT/);
  const start = (name: string) =>
    launch('/bin/sh', ['-c', `${load} && exec node dist/apps/cli/src/main.js ${name}`], {});
  const [api, worker] = [start('api'), start('worker')];
  const urlOf = (command: Command) => command.prints(/listening on (http:[\w/.:]+)/);

  expect(await statusFor(await urlOf(api), apiKey)).toBe(200);
  expect((await fetch(`${await urlOf(worker)}/health/ready`)).status).toBe(200);
  expect([(await api.stop()).code, (await worker.stop()).code]).toEqual([0, 0]);
});

test('SIGTERM to npm start stops all that it started', async () => {
  const service = await ready(launch('npm', ['start'], { TICKWORK_DATA_DIR: folder }));

  expect((await service.stop('SIGTERM')).code).toBe(0);

  expect(await serversListening()).toEqual([false, false]);
}, 180_000);

test('a port in use is named, and no server stays behind', async () => {
  const holder = createServer().listen(0, '127.0.0.1');
  await once(holder, 'listening');

  const { code, output } = await dev({ PORT: String((holder.address() as AddressInfo).port) }).ended;
  holder.close();

  expect(code).toBe(1);
  expect(output).toMatch(/EADDRINUSE.*PORT/);
  expect(await serversListening()).toEqual([false, false]);
});

test.each([
  ['TICKWORK_ADMIN_KEY', 'too-short'],
  ['DATABASE_URL', 'mysql://127.0.0.1/shop'],
  ['TICKWORK_DATA_DIR', 'package.json/data'],
])('a bad %s is named before anything is made', async (name, value) => {
  const unused = join(scratch, 'unused');

  const { code, output } = await dev({ TICKWORK_DATA_DIR: unused, [name]: value }).ended;

  expect(code).toBe(1);
  expect(output).toContain(name);
  expect(existsSync(unused)).toBe(false);
});

test('what is given is used, and neither stored nor printed', async () => {
  const database = await createEmptyDatabase();
  const [own, adminKey] = [join(scratch, 'given'), 'a-given-key-of-more-than-32-characters'];
  const service = await ready(
    dev({
      TICKWORK_DATA_DIR: own,
      DATABASE_URL: database.url,
      REDIS_URL: redisUrl(),
      TICKWORK_ADMIN_KEY: adminKey,
      TICKWORK_DEPLOYMENT: new URL(database.url).pathname.slice(1),
    }),
  );

  await createWorkspace({ url: service.url, adminKey });

  expect(await database.dataSource.query('SELECT name FROM tenancy.workspaces')).toEqual([{ name: 'Acme' }]);
  expect(['postgres', 'redis'].filter((server) => existsSync(join(own, server)))).toEqual([]);
  const stored = ['settings.json', 'dev.env'].map((file) => readFileSync(join(own, file), 'utf8'));
  expect([...stored, (await service.stop()).output].join()).not.toContain(adminKey);
  await database.drop();
});
