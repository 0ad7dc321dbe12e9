import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Servers } from '../servers.ts';

export const ADMIN_KEY = randomBytes(24).toString('hex');
const SECRET_KEY = randomBytes(24).toString('hex');
const LINES_KEPT = 10;

export interface ServiceProcess {
  pid: number;
  url: string;
  /** The most resident memory that it has had so far. */
  peakMegabytes(): number;
  stop(): Promise<void>;
}

/** Default settings, on free ports. Nothing comes from the caller's environment, which may name a real database. */
export function environmentOf(servers: Servers, databaseUrl: string): Record<string, string> {
  return {
    DATABASE_URL: databaseUrl,
    REDIS_URL: servers.redisUrl,
    PORT: '0',
    WORKER_PORT: '0',
    TICKWORK_ADMIN_KEY: ADMIN_KEY,
    TICKWORK_SECRET_KEY: SECRET_KEY,
    TICKWORK_DEPLOYMENT: 'bench',
  };
}

/** Starts the built api or worker, and waits until it listens. */
export async function startProcess(app: 'api' | 'worker', env: Record<string, string>): Promise<ServiceProcess> {
  const main = fileURLToPath(new URL(`../../../dist/apps/${app}/src/main.js`, import.meta.url));
  const child = spawn(process.execPath, [main], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const kill = (): boolean => child.kill('SIGKILL');
  process.on('exit', kill);
  const closed = once(child, 'close').finally(() => process.off('exit', kill));

  let isStopping = false;
  let lastLines: string[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      lastLines = [...lastLines, line].slice(-LINES_KEPT);
      const listening = /is listening on (http[^"]+)/.exec(line);
      if (listening) resolve(listening[1]);
    });
    closed.then(([code, signal]) => {
      if (!isStopping) console.error(lastLines.join('\n'));
      reject(new Error(`The ${app} ended with ${signal ?? `code ${code}`}`));
    }, reject);
  });
  return {
    pid: child.pid!,
    url,
    peakMegabytes: () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))![1]) / 1024,
    async stop() {
      isStopping = true;
      child.kill();
      await closed;
    },
  };
}
