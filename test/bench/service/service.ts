import { randomBytes } from 'node:crypto';
import type { SweepStatus } from '../../../dist/libs/scheduling/src/index.js';
import type { Sample } from '../round.ts';
import { cpuSeconds, query, type Servers } from '../servers.ts';
import { Client } from './client.ts';
import { ADMIN_KEY, environmentOf, startProcess, type ServiceProcess } from './processes.ts';

const INSERT_KEY = `
  INSERT INTO tenancy.api_keys (id, workspace_id, hash, last_characters, created_at)
  VALUES (gen_random_uuid(), $1, sha256(convert_to($2, 'UTF8')), right($2, 4), now())`;

export type Cost = Pick<Sample, 'cpuSeconds' | 'peakMegabytes'>;

export interface Service {
  databaseUrl: string;
  admin: Client;
  /** A client with a new key of a seeded workspace. */
  clientOf(workspaceId: string): Promise<Client>;
  /** Starts counting the CPU of the api, the worker and both servers. The memory is that of the process named. */
  meter(app: 'api' | 'worker'): () => Cost;
}

/** Runs `work` beside a fresh api and a fresh worker. */
export async function withService<Result>(
  servers: Servers,
  databaseUrl: string,
  work: (service: Service) => Promise<Result>,
  settings: Record<string, string> = {},
): Promise<Result> {
  const env = { ...environmentOf(servers, databaseUrl), ...settings };
  const starting = [startProcess('api', env), startProcess('worker', env)];
  try {
    const [api, worker] = await Promise.all(starting);
    return await work(serviceOf(servers, databaseUrl, { api, worker }));
  } finally {
    await Promise.allSettled(starting.map(async (started) => (await started).stop()));
  }
}

function serviceOf(servers: Servers, databaseUrl: string, apps: Record<'api' | 'worker', ServiceProcess>): Service {
  const admin = new Client(apps.api.url, ADMIN_KEY);
  const pids = [...servers.pids, apps.api.pid, apps.worker.pid];
  return {
    databaseUrl,
    admin,
    async clientOf(workspaceId) {
      const apiKey = `tw_${randomBytes(32).toString('base64url')}`;
      await query(databaseUrl, INSERT_KEY, [workspaceId, apiKey]);
      return new Client(admin.url, apiKey);
    },
    meter(app) {
      const before = cpuSeconds(pids);
      return () => ({ cpuSeconds: cpuSeconds(pids) - before, peakMegabytes: apps[app].peakMegabytes() });
    },
  };
}

let pausedTemplate: Promise<void> | undefined;

/** Makes a database whose sweeps are paused, so that they run only when asked, and fills it as the superuser. */
export async function seedDatabase(servers: Servers, name: string, sql: string): Promise<string> {
  await (pausedTemplate ??= servers.freshDatabase('paused').then((url) => withService(servers, url, pauseSweeps)));
  const url = await servers.freshDatabase(name, 'paused');
  // Checking each foreign key would double the wait.
  await query(url, `SET session_replication_role = replica; ${sql}`);
  await query(url, 'VACUUM ANALYZE');
  await query(url, 'CHECKPOINT');
  return url;
}

async function pauseSweeps({ admin }: Service): Promise<void> {
  const { data } = await admin.get<{ data: SweepStatus[] }>('/v1/admin/sweeps');
  for (const { scheduleId } of data) await admin.post(`/v1/admin/schedules/${scheduleId}/pause`);
}
