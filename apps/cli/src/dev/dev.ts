import { startApi } from '#api';
import { startPostgres, startRedis } from '#local-servers';
import { readSettings, stopOnSignals } from '#runtime';
import { applyMigrations } from '../migrate.js';
import { DataFolder } from './data-folder.js';
import { DEFAULTS, missingFrom, STAND_INS } from './supplied-settings.js';
import { Teardown } from './teardown.js';
import { welcome } from './welcome.js';

const SERVERS = [
  { setting: 'DATABASE_URL', name: 'postgres', start: startPostgres },
  { setting: 'REDIS_URL', name: 'redis', start: startRedis },
];

export async function dev(): Promise<void> {
  const teardown = new Teardown();
  const started = start(process.env, teardown);
  stopOnSignals(async () => {
    await started;
    await teardown.run();
  });
  // The servers have no terminal, so they would not hear that it has closed.
  process.on('SIGHUP', () => process.kill(process.pid, 'SIGTERM'));
  await started;
}

async function start(given: NodeJS.ProcessEnv, teardown: Teardown): Promise<void> {
  // A bad setting is refused before anything is made.
  const { dataDir } = readSettings({ ...given, ...missingFrom(given, { ...DEFAULTS, ...STAND_INS }) });
  try {
    const folder = DataFolder.take(dataDir);
    teardown.add(() => folder.release());

    const supplied = folder.keep(missingFrom(given, DEFAULTS));
    for (const { setting, name, start } of SERVERS.filter((server) => !given[server.setting])) {
      const server = await start({ folder: folder.pathTo(name), report: console.error });
      teardown.add(() => server.stop());
      supplied[setting] = server.url;
    }

    const settings = readSettings({ ...given, ...supplied });
    await applyMigrations(settings.databaseUrl);
    const service = await startApi(settings, { withWorker: true });
    teardown.add(() => service.stop());

    console.log(welcome(service.url, supplied, folder.path, folder.share(supplied)));
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
