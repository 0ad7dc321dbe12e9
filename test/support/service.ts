import { randomBytes } from 'node:crypto';
import { startApi, type ApiOptions } from '#api';
import { readSettings, type Service, type Settings } from '#runtime';
import { createDatabase, redisUrl, type TestDatabase } from './database.js';
import { Client } from './http.js';

export interface TestService extends Service {
  settings: Settings;
  database: TestDatabase;
  admin: Client;
  anonymous: Client;
  /** A new workspace, and a client with its key. */
  workspace(name?: string): Promise<Client & { id: string }>;
}

/** Settings for a process on a free port, with Redis keys of its own. */
export function testEnvironment(databaseUrl: string): Record<string, string> {
  return {
    DATABASE_URL: databaseUrl,
    REDIS_URL: redisUrl(),
    PORT: '0',
    WORKER_PORT: '0',
    TICKWORK_ADMIN_KEY: randomBytes(24).toString('hex'),
    TICKWORK_SECRET_KEY: randomBytes(24).toString('hex'),
    TICKWORK_DEPLOYMENT: `test-${randomBytes(6).toString('hex')}`,
    TICKWORK_LOG_LEVEL: process.env.TICKWORK_LOG_LEVEL ?? 'silent',
  };
}

/** The whole service in this process, on a database of its own, which `stop` drops. */
export async function startService(options: ApiOptions & { env?: Record<string, string> } = {}): Promise<TestService> {
  const database = await createDatabase();
  const settings = readSettings({ ...testEnvironment(database.url), ...options.env });
  const api = await startApi(settings, options).catch(async (error) => {
    await database.drop();
    throw error;
  });
  const admin = new Client(api.url, settings.adminKey);
  return {
    ...api,
    settings,
    database,
    admin,
    anonymous: new Client(api.url),
    async workspace(name = 'Acme') {
      const { status, body } = await admin.post('/v1/admin/workspaces', { name });
      if (status !== 201) throw new Error(`No workspace was created: ${body.detail}`);
      return Object.assign(new Client(api.url, body.apiKey), { id: body.id });
    },
    async stop() {
      await api.stop();
      await database.drop();
    },
  };
}
