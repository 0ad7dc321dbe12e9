import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { type LocalServer, type ServerKind, type ServerOptions, startServer } from '../local-server.js';
import { LOOPBACK } from '../processes/ports.js';
import { type Account, serverAccount } from '../programs/accounts.js';
import { findInstallation, subfolders, type Wanted } from '../programs/installations.js';
import { clearDeadServersLock, clusterVersion, createCluster, dataFolder, SUPERUSER } from './cluster.js';

const OLDEST_VERSION = 14;
const PRIVATE = { listen_addresses: LOOPBACK, unix_socket_directories: '', timezone: 'UTC', max_connections: 200 };
const THROWAWAY = { fsync: 'off', full_page_writes: 'off', max_connections: 500 };

function wanted(version: number | undefined, account: Account | undefined): Wanted {
  return {
    name: 'PostgreSQL',
    versions: version ? `${version}, which made this data,` : `${OLDEST_VERSION} or later`,
    programs: ['postgres', 'initdb'],
    accepts: (major) => (version ? major === version : major >= OLDEST_VERSION),
    debianFolders: (root) =>
      subfolders(join(root, 'usr/lib/postgresql'))
        .map((folder) => join(folder, 'bin'))
        .reverse(),
    packages: {
      debian: 'postgresql',
      homebrew: `postgresql@${version ?? 17}`,
      conda: version ? `postgresql=${version}` : 'postgresql',
    },
    setting: 'DATABASE_URL',
    account,
  };
}

const postgres: ServerKind = {
  name: 'PostgreSQL',
  signals: { stop: 'SIGINT', crash: 'SIGQUIT' },
  url: (password, port) => `postgres://${SUPERUSER}:${password}@${LOOPBACK}:${port}/postgres`,

  async prepare(site) {
    const account = serverAccount();
    const version = clusterVersion(site);
    const installation = await findInstallation(wanted(version, account), site.report);
    if (version === undefined) await createCluster(site, installation, account);
    return (port) => {
      clearDeadServersLock(site);
      const settings = { ...PRIVATE, ...(site.mode === 'throwaway' && THROWAWAY), ...site.settings, port };
      const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
      const args = ['-D', realpathSync(dataFolder(site)), ...flags];
      return { program: join(installation.folder, 'postgres'), args, env: installation.env, account };
    };
  },

  async greet(url) {
    const client = new pg.Client({ connectionString: url, ssl: false, connectionTimeoutMillis: 5000 });
    await client.connect();
    await client.end();
  },
};

/** Starts a private PostgreSQL on loopback. Its URL is a superuser's. */
export function startPostgres(options: ServerOptions = {}): Promise<LocalServer> {
  return startServer(postgres, options);
}
