import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { readIfPresent, writePrivately } from '../private-files.js';
import type { Account } from '../programs/accounts.js';
import { identify, isRunning, type ProcessIdentity, signal } from './process-identity.js';

const POLL_MS = 25;
const STOP_DEADLINE_MS = 30_000;
export const PID_FILE = 'server.pid';

export interface Command {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  account?: Account;
}

/** The server that last ran in this folder, whoever started it. It may have ended. */
export function recordedServer(folder: string): ProcessIdentity | undefined {
  const [pid, began] = readIfPresent(join(folder, PID_FILE))?.trim().split(' ') ?? [];
  return began ? { pid: Number(pid), began } : undefined;
}

export async function spawnServer(folder: string, { program, args, env, account }: Command): Promise<ProcessIdentity> {
  const log = openSync(logFile(folder), 'w', 0o600);
  // Detached, so that Ctrl-C reaches the application alone, which stops its servers after it has drained.
  const child = spawn(program, args, { cwd: '/', env, ...account, detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  child.unref();
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const server = identify(child.pid);
  writePrivately(join(folder, PID_FILE), `${server.pid} ${server.began}\n`);
  return server;
}

export async function endServer(folder: string, how: NodeJS.Signals): Promise<void> {
  const server = recordedServer(folder);
  if (!server) return;
  const ended = (): boolean => !isRunning(server);
  signal(server, how);
  signal(server, 'SIGCONT');
  if (await eventually(ended, STOP_DEADLINE_MS)) return;
  signal(server, 'SIGKILL');
  await eventually(ended, STOP_DEADLINE_MS);
}

export async function eventually(holds: () => boolean | Promise<boolean>, deadlineMs: number): Promise<boolean> {
  const deadline = performance.now() + deadlineMs;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await pause(POLL_MS);
  }
  return true;
}

export function lastWords(folder: string): string {
  return readFileSync(logFile(folder), 'utf8').trim().split('\n').slice(-10).join('\n');
}

function logFile(folder: string): string {
  return join(folder, 'server.log');
}
