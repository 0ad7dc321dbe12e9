import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readIfPresent, writePrivately } from './private-files.js';
import { freePort } from './processes/ports.js';
import { isRunning, signal } from './processes/process-identity.js';
import {
  type Command,
  endServer,
  eventually,
  lastWords,
  recordedServer,
  spawnServer,
} from './processes/server-process.js';
import { temporaryFolder } from './processes/temporary-folder.js';

const START_DEADLINE_MS = 300_000;
const START_ATTEMPTS = 20;
// Another program took the free port first, or the helpers of a killed PostgreSQL have yet to notice.
const PASSING_TROUBLE = /already in use|still in use/;

export interface ServerOptions {
  /** Keeps data, password and port from one start to the next. Without it, they go when the server stops. */
  folder?: string;
  /** `durable` syncs to disk as in production; `throwaway` never does. The default is durable with a `folder`. */
  mode?: 'durable' | 'throwaway';
  /** The default is the folder's last port if that is free, else any free one. */
  port?: number;
  /** Further settings of the server, under its own names. */
  settings?: Record<string, string | number>;
  /** Hears of slow or surprising steps. */
  report?: (progress: string) => void;
}

export interface LocalServer {
  readonly url: string;
  readonly port: number;
  /** Holds `server.log`, and the server's own files under `data`. */
  readonly folder: string;
  readonly pid: number;
  /** Takes the server down and keeps its data. A crash gives it no chance to save anything. */
  halt(how?: { crash?: boolean }): Promise<void>;
  /** Halts the server if it runs, and starts it at the same URL. */
  restart(how?: { crash?: boolean }): Promise<void>;
  /** Stops the server for good, and removes its folder if that is temporary. */
  stop(): Promise<void>;
}

export interface Site extends ServerOptions {
  folder: string;
  password: string;
}

/** What differs from one server program to another. */
export interface ServerKind {
  name: string;
  signals: { stop: NodeJS.Signals; crash: NodeJS.Signals };
  url(password: string, port: number): string;
  /** Finds the programs and lays out the data. Answers how to start the server on a port. */
  prepare(site: Site): Promise<(port: number) => Command>;
  /** Rejects until the server takes our password and is ready for work. */
  greet(url: string): Promise<void>;
}

export async function startServer(kind: ServerKind, options: ServerOptions): Promise<LocalServer> {
  const temporary = options.folder === undefined ? temporaryFolder(kind.name) : undefined;
  const folder = resolve(temporary?.path ?? options.folder!);
  const halt: LocalServer['halt'] = (how) => endServer(folder, how?.crash ? kind.signals.crash : kind.signals.stop);
  const stopOnExit = (): void => {
    const server = recordedServer(folder);
    if (server) signal(server, kind.signals.stop);
  };
  const stop = async (): Promise<void> => {
    process.off('exit', stopOnExit);
    await halt({ crash: temporary !== undefined });
    temporary?.remove();
  };

  process.on('exit', stopOnExit);
  try {
    mkdirSync(folder, { recursive: true });
    const orphan = recordedServer(folder);
    if (orphan && isRunning(orphan)) options.report?.(`Stopping the ${kind.name} that an earlier run left behind`);
    await halt();

    const mode = options.mode ?? (temporary ? 'throwaway' : 'durable');
    const site = { ...options, folder, mode, password: keptPassword(folder) };
    const commandFor = await kind.prepare(site);
    const port = await launch(kind, site, commandFor);
    return {
      url: kind.url(site.password, port),
      port,
      folder,
      get pid() {
        return recordedServer(folder)!.pid;
      },
      halt,
      async restart(how) {
        await halt(how);
        await launch(kind, { ...site, port }, commandFor);
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function launch(kind: ServerKind, site: Site, commandFor: (port: number) => Command): Promise<number> {
  const portFile = join(site.folder, 'port');
  for (let attempt = 1; ; attempt++) {
    const port = site.port ?? (await freePort(Number(readIfPresent(portFile) ?? 0)));
    const server = await spawnServer(site.folder, commandFor(port));
    const answers = (): Promise<boolean> =>
      kind.greet(kind.url(site.password, port)).then(
        () => true,
        () => false,
      );
    const settled = await eventually(async () => !isRunning(server) || (await answers()), START_DEADLINE_MS);
    if (settled && isRunning(server)) {
      writePrivately(portFile, String(port));
      return port;
    }
    const log = lastWords(site.folder);
    if (!settled || attempt === START_ATTEMPTS || !PASSING_TROUBLE.test(log)) {
      throw new Error(`${kind.name} did not start in ${site.folder}:\n${log}`);
    }
  }
}

function keptPassword(folder: string): string {
  const file = join(folder, 'password');
  const kept = readIfPresent(file);
  if (kept) return kept;
  const password = randomBytes(24).toString('hex');
  writePrivately(file, password);
  return password;
}
