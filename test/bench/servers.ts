import { readdirSync, readFileSync } from 'node:fs';
import { Redis } from 'ioredis';
import pg from 'pg';
import { startPostgres, startRedis } from '../../dist/libs/local-servers/src/index.js';
import { migrate } from '../../dist/migrations/index.js';

const EFFECTS = `
  CREATE TABLE public.effects (workspace_id text NOT NULL, index integer NOT NULL);
  -- The peers connect as the superuser, whom this does not bind.
  ALTER TABLE effects ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  CREATE POLICY own ON effects USING (workspace_id = nullif(current_setting('tickwork.workspace_id', true), ''));
  GRANT INSERT ON effects TO tickwork_workspace`;

export type Servers = Awaited<ReturnType<typeof startServers>>;

export async function query(url: string, sql: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

/** One durable PostgreSQL and Redis for every side. */
export async function startServers(settings: Record<string, string> = {}) {
  const [postgres, redis] = await Promise.all([
    startPostgres({ mode: 'durable', settings }),
    startRedis({ mode: 'durable' }),
  ]);
  const redisClient = new Redis(redis.url);
  const urlOf = (name: string): string => Object.assign(new URL(postgres.url), { pathname: name }).href;
  await query(postgres.url, 'CREATE DATABASE clean');
  await migrate(urlOf('clean'));
  await query(urlOf('clean'), EFFECTS);
  const redisInfo = async (field: string): Promise<string> =>
    new RegExp(`^${field}:(.*)$`, 'm').exec(await redisClient.info())![1];
  return {
    redisUrl: redis.url,
    pids: [postgres.pid, redis.pid],
    redisInfo,
    versions: `PostgreSQL ${(await query(postgres.url, 'SHOW server_version'))[0].server_version}, Redis ${await redisInfo('redis_version')}`,
    /** Empties Redis too. */
    async freshDatabase(name = 'round', template = 'clean'): Promise<string> {
      await query(postgres.url, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
      await query(postgres.url, `CREATE DATABASE ${name} TEMPLATE ${template} STRATEGY FILE_COPY`);
      await redisClient.flushall();
      return urlOf(name);
    },
    async stop(): Promise<void> {
      redisClient.disconnect();
      await Promise.all([postgres.stop(), redis.stop()]);
    },
  };
}

/** CPU seconds of these processes and their children, living or ended. Linux counts them in hundredths. */
export function cpuSeconds(pids: number[]): number {
  let ticks = 0;
  for (const name of readdirSync('/proc').filter((entry) => /^\d+$/.test(entry))) {
    try {
      const fields = readFileSync(`/proc/${name}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
      if (pids.includes(Number(name)) || pids.includes(fields[1]))
        ticks += fields[11] + fields[12] + fields[13] + fields[14];
    } catch {
      // It ended while we looked.
    }
  }
  return ticks / 100;
}
