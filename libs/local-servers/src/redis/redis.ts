import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { type LocalServer, type ServerKind, type ServerOptions, startServer } from '../local-server.js';
import { writePrivately } from '../private-files.js';
import { LOOPBACK } from '../processes/ports.js';
import { findInstallation, type Wanted } from '../programs/installations.js';

const OLDEST_VERSION = 6;

const wanted: Wanted = {
  name: 'Redis',
  versions: `${OLDEST_VERSION} or later`,
  programs: ['redis-server'],
  accepts: (major) => major >= OLDEST_VERSION,
  debianFolders: (root) => [join(root, 'usr/bin')],
  packages: { debian: 'redis-server', homebrew: 'redis', conda: 'redis-server' },
  setting: 'REDIS_URL',
};

const redis: ServerKind = {
  name: 'Redis',
  signals: { stop: 'SIGTERM', crash: 'SIGKILL' },
  url: (password, port) => `redis://:${password}@${LOOPBACK}:${port}`,

  async prepare(site) {
    const { folder, env } = await findInstallation(wanted, site.report);
    const [data, configuration] = [join(site.folder, 'data'), join(site.folder, 'redis.conf')];
    mkdirSync(data, { recursive: true, mode: 0o700 });
    return (port) => {
      const settings = {
        bind: LOOPBACK,
        dir: data,
        requirepass: site.password,
        appendonly: 'yes',
        appendfsync: site.mode === 'throwaway' ? 'no' : 'everysec',
        save: '',
        'maxmemory-policy': 'noeviction',
        ...site.settings,
        port,
      };
      // In a file, because any user can read a command line.
      const lines = Object.entries(settings).map(([name, value]) => `${name} ${JSON.stringify(value)}\n`);
      writePrivately(configuration, lines.join(''));
      return { program: join(folder, 'redis-server'), args: [configuration], env };
    };
  },

  async greet(url) {
    const client = new Redis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: 5000 });
    // The promise below carries the same failure.
    client.on('error', () => {});
    try {
      await client.connect();
    } finally {
      if (client.status !== 'end') client.disconnect();
    }
  },
};

/** Starts a private Redis on loopback, with an append-only file and no eviction. */
export function startRedis(options: ServerOptions = {}): Promise<LocalServer> {
  return startServer(redis, options);
}
