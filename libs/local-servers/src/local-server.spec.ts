import {
  chmodSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import pg from 'pg';
import { freePort, type LocalServer, type ServerOptions, startPostgres, startRedis } from './index.js';
import { identify, isRunning } from './processes/process-identity.js';

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

function newFolder(mode = 0o755) {
  const folder = mkdtempSync(join(tmpdir(), 'tickwork spec-'));
  chmodSync(folder, mode);
  cleanUps.push(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function started(start: (options: ServerOptions) => Promise<LocalServer>, options: ServerOptions = {}) {
  const server = await start(options);
  cleanUps.push(server.stop);
  return server;
}

async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function command(url: string, name: string, ...args: string[]) {
  const client = new Redis(url, { retryStrategy: () => null }).on('error', () => {});
  return client.call(name, ...args).finally(() => client.disconnect());
}

const withWrongPassword = (url: string) => Object.assign(new URL(url), { password: 'wrong' }).href;

describe.each([
  {
    name: 'PostgreSQL',
    start: startPostgres,
    write: (url: string) => query(url, `CREATE TABLE note AS SELECT 'kept' AS text`),
    read: async (url: string) => (await query(url, 'SELECT text FROM note'))[0].text,
  },
  {
    name: 'Redis',
    start: startRedis,
    write: (url: string) => command(url, 'SET', 'note', 'kept'),
    read: (url: string) => command(url, 'GET', 'note'),
  },
])('$name', ({ start, write, read }) => {
  test('takes only its password, survives a crash at the same URL, and leaves nothing behind', async () => {
    const port = await freePort();
    const server = await started(start, { port });
    expect(new URL(server.url).host).toBe(`127.0.0.1:${port}`);
    await write(server.url);
    await expect(read(withWrongPassword(server.url))).rejects.toThrow(/password/);

    await server.halt({ crash: true });
    await expect(read(server.url)).rejects.toThrow();
    await server.restart();
    expect(await read(server.url)).toBe('kept');

    const running = identify(server.pid);
    await server.stop();
    expect([isRunning(running), existsSync(server.folder)]).toEqual([false, false]);
  });

  test('keeps data and URL in a folder that only its owner can enter', async () => {
    const folder = join(newFolder(0o700), 'server');
    const first = await started(start, { folder });
    const data = realpathSync(join(folder, 'data'));
    if (!data.startsWith(realpathSync(folder))) cleanUps.unshift(() => rmSync(dirname(data), { recursive: true }));
    await write(first.url);
    await first.stop();

    const second = await started(start, { folder });

    expect(second.url).toBe(first.url);
    expect(await read(second.url)).toBe('kept');
  });

  test(`says in the server's words why it did not start`, async () => {
    await expect(start({ settings: { no_such_setting: 1 } })).rejects.toThrow(/did not start[^]*no_such_setting/);
  });
});

test('PostgreSQL listens on loopback alone, and syncs to disk only when durable', async () => {
  const show = `SELECT current_setting('listen_addresses') AS host, current_setting('fsync') AS fsync`;
  const [durable, throwaway] = [await started(startPostgres, { mode: 'durable' }), await started(startPostgres)];
  expect(await query(durable.url, show)).toEqual([{ host: '127.0.0.1', fsync: 'on' }]);
  expect(await query(throwaway.url, show)).toEqual([{ host: '127.0.0.1', fsync: 'off' }]);
});

test('PostgreSQL data that has gone missing is not replaced in silence', async () => {
  const folder = newFolder();
  symlinkSync(join(folder, 'gone'), join(folder, 'data'));
  await expect(startPostgres({ folder })).rejects.toThrow('leads to no PostgreSQL data');
});

test('Redis listens on loopback alone, appends to a file and evicts nothing', async () => {
  const { url } = await started(startRedis);
  const info = String(await command(url, 'INFO'));
  expect(info).toContain('aof_enabled:1');
  expect(info).toContain('maxmemory_policy:noeviction');
  expect(JSON.stringify(await command(url, 'CONFIG', 'GET', 'bind'))).toContain('"127.0.0.1"');
});

(process.platform === 'linux' ? test : test.skip)('no password is on a command line', async () => {
  // Redis would otherwise overwrite its command line, and hide the evidence.
  const { url, pid } = await started(startRedis, { settings: { 'set-proc-title': 'no' } });
  const commandLine = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  expect(commandLine).toContain('redis.conf');
  expect(commandLine).not.toContain(new URL(url).password);
});

test('a kept port that another program has taken is given up for a free one', async () => {
  const folder = newFolder();
  const first = await started(startRedis, { folder });
  await first.stop();
  await started(startRedis, { port: first.port });

  const second = await started(startRedis, { folder });

  expect(second.port).not.toBe(first.port);
  expect(await command(second.url, 'PING')).toBe('PONG');
});

test(`a process that now has a dead server's id is left alone`, async () => {
  const bystander = await started(startRedis);
  const folder = newFolder();
  writeFileSync(join(folder, 'server.pid'), `${bystander.pid} long-ago\n`);

  await started(startRedis, { folder });

  expect(await command(bystander.url, 'PING')).toBe('PONG');
});
