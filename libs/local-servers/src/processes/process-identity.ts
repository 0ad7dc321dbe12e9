import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** Process ids are reused, so a process is known by its id together with the moment that it began. */
export interface ProcessIdentity {
  pid: number;
  began: string;
}

export function identify(pid: number): ProcessIdentity {
  return { pid, began: beginningOf(pid) ?? 'ended' };
}

export function isRunning({ pid, began }: ProcessIdentity): boolean {
  return beginningOf(pid) === began;
}

export function signal(target: ProcessIdentity, name: NodeJS.Signals): void {
  try {
    if (isRunning(target)) process.kill(target.pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Undefined for a process that has ended, even if no parent has collected it yet. */
function beginningOf(pid: number): string | undefined {
  const [state, began] = process.platform === 'linux' ? askProc(pid) : askPs(pid);
  return state && !state.startsWith('Z') ? began : undefined;
}

// Small Linux images have no `ps`.
function askProc(pid: number): [state?: string, began?: string] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return [fields[0], `${boot}-${fields[19]}`];
  } catch {
    return [];
  }
}

function askPs(pid: number): [state?: string, began?: string] {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state, ...began] = stdout.trim().split(/\s+/);
  return [state, began.join('-')];
}
