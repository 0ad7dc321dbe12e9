import { randomBytes } from 'node:crypto';
import { inspect } from 'node:util';
import { startPostgres, startRedis } from '#local-servers';
import { administer, databaseUrl, dropDatabase } from './administration.js';

export interface TestServers {
  postgresUrl: string;
  redisUrl: string;
  /** The migrated database. The name of every database of this run begins with it. */
  template: string;
  /** Kept for the tests that ask for a database, so that the others still run. */
  migrationFailure?: string;
}

/** Starts the servers that are not given, and describes them to every test. Answers the function that cleans up. */
export async function startTestServers(): Promise<() => Promise<void>> {
  const { DATABASE_URL, REDIS_URL } = process.env;
  const [postgres, redis] = await Promise.all([
    DATABASE_URL ? undefined : startPostgres({ report: console.error }),
    REDIS_URL ? undefined : startRedis({ report: console.error }),
  ]);
  const servers: TestServers = {
    postgresUrl: postgres?.url ?? DATABASE_URL!,
    redisUrl: redis?.url ?? REDIS_URL!,
    template: `tickwork_test_${randomBytes(6).toString('hex')}`,
  };
  await administer(servers.postgresUrl, `CREATE DATABASE ${servers.template} TEMPLATE template0`);
  try {
    const { migrate } = await import('#migrations');
    await migrate(databaseUrl(servers.postgresUrl, servers.template));
  } catch (error) {
    servers.migrationFailure = inspect(error, { depth: 0, maxStringLength: 300 });
  }

  // No test, nor any process that one starts, may fall back on the given database's own data.
  delete process.env.DATABASE_URL;
  delete process.env.REDIS_URL;
  process.env.TEST_SERVERS = JSON.stringify(servers);

  return async () => {
    if (!postgres) await dropDatabasesOfRun(servers);
    await Promise.all([postgres?.stop(), redis?.stop()]);
    Object.assign(process.env, DATABASE_URL && { DATABASE_URL }, REDIS_URL && { REDIS_URL });
  };
}

async function dropDatabasesOfRun({ postgresUrl, template }: TestServers): Promise<void> {
  const ours = await administer(postgresUrl, 'SELECT datname FROM pg_database WHERE starts_with(datname, $1)', [
    template,
  ]);
  for (const { datname } of ours) await dropDatabase(postgresUrl, datname);
}
