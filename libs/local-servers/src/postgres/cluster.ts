import { chownSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Site } from '../local-server.js';
import { readIfPresent } from '../private-files.js';
import { recordedServer } from '../processes/server-process.js';
import { type Account, canReach } from '../programs/accounts.js';
import type { Installation } from '../programs/installations.js';
import { run } from '../programs/run.js';

// Not tickwork: the search path would then put this user's own tables into our schema of that name.
export const SUPERUSER = 'postgres';
const REACHABLE_BY_ALL = '/var/lib/tickwork';

export function dataFolder(site: Site): string {
  return join(site.folder, 'data');
}

/** The major version that made the site's cluster, which alone can open it. Undefined when there is none yet. */
export function clusterVersion(site: Site): number | undefined {
  const version = readIfPresent(join(dataFolder(site), 'PG_VERSION'));
  return version === undefined ? undefined : Number(version);
}

/** Makes the cluster aside and then moves it into place, so that an interrupted start leaves no half of one. */
export async function createCluster(site: Site, { folder, env }: Installation, account?: Account): Promise<void> {
  if (lstatSync(dataFolder(site), { throwIfNoEntry: false })) {
    throw new Error(`${dataFolder(site)} leads to no PostgreSQL data. Restore it, or remove it to begin afresh.`);
  }
  const reachable = canReach(account, site.folder);
  const parent = reachable ? site.folder : REACHABLE_BY_ALL;
  mkdirSync(parent, { recursive: true });
  const nursery = mkdtempSync(join(parent, 'cluster-'));
  const [data, passwordFile] = [join(nursery, 'data'), join(nursery, 'password')];
  writeFileSync(passwordFile, site.password, { mode: 0o600 });
  if (account) for (const path of [nursery, passwordFile]) chownSync(path, account.uid, account.gid);

  const args = [
    `--pgdata=${data}`,
    `--username=${SUPERUSER}`,
    `--pwfile=${passwordFile}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    `--locale=${process.platform === 'linux' ? 'C.UTF-8' : 'en_US.UTF-8'}`,
    ...(site.mode === 'throwaway' ? ['--no-sync'] : []),
  ];
  try {
    await run(join(folder, 'initdb'), args, { cwd: '/', env, ...account });
    if (reachable) renameSync(data, dataFolder(site));
    else symlinkSync(data, dataFolder(site));
  } catch (error) {
    rmSync(nursery, { recursive: true });
    throw error;
  }
  rmSync(reachable ? nursery : passwordFile, { recursive: true });
  if (!reachable) site.report?.(`PostgreSQL's user cannot enter ${site.folder}, so its data is in ${data}`);
}

/** PostgreSQL would take any process that now has our dead server's id for a running copy of itself. */
export function clearDeadServersLock(site: Site): void {
  const lock = join(dataFolder(site), 'postmaster.pid');
  const holder = readIfPresent(lock)?.split('\n')[0];
  if (holder === '' || holder === String(recordedServer(site.folder)?.pid)) rmSync(lock);
}
