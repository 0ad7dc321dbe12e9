import { randomBytes } from 'node:crypto';
import { DataSource } from 'typeorm';
import { administer, databaseUrl, dropDatabase } from './servers/administration.js';
import type { TestServers } from './servers/test-servers.js';

export interface TestDatabase {
  url: string;
  /** Initialised, as a superuser, with a pool of 20. */
  dataSource: DataSource;
  drop(): Promise<void>;
}

/** A database of the test's own, with every migration applied. */
export async function createDatabase(): Promise<TestDatabase> {
  const { template, migrationFailure } = testServers();
  if (migrationFailure) throw new Error(`The migrations failed: ${migrationFailure}`);
  return cloneDatabase(template);
}

/** A database of the test's own, with no migration applied. */
export function createEmptyDatabase(): Promise<TestDatabase> {
  return cloneDatabase('template0');
}

/** All tests share this Redis: keep to a key prefix of your own, and start another one to flush or kill it. */
export function redisUrl(): string {
  return testServers().redisUrl;
}

async function cloneDatabase(original: string): Promise<TestDatabase> {
  const { postgresUrl, template } = testServers();
  const name = `${template}_${randomBytes(6).toString('hex')}`;
  await administer(postgresUrl, `CREATE DATABASE ${name} TEMPLATE ${original}`);
  const url = databaseUrl(postgresUrl, name);
  const dataSource = await new DataSource({ type: 'postgres', url, poolSize: 20 }).initialize();
  return {
    url,
    dataSource,
    async drop() {
      if (dataSource.isInitialized) await dataSource.destroy();
      await dropDatabase(postgresUrl, name);
    },
  };
}

function testServers(): TestServers {
  return JSON.parse(process.env.TEST_SERVERS!);
}
