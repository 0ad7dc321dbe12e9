import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { afterEach } from '@jest/globals';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export type Variables = Record<string, string>;
export type Command = ReturnType<typeof launch>;

const running = new Set<Command>();
afterEach(() => Promise.all([...running].map((command) => command.stop())));

/** Runs the built command, with only the settings that are given. */
export function tickwork(name: string, settings: Variables = {}) {
  return launch(process.execPath, ['dist/apps/cli/src/main.js', name], settings);
}

export function launch(program: string, args: string[], settings: Variables) {
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  const env = { PATH, HOME, XDG_CACHE_HOME, PORT: '0', WORKER_PORT: '0', ...settings };
  // In a process group of its own, as a terminal would put it.
  const child = spawn(program, args, { cwd: ROOT, env, detached: true });
  let output = '';
  const listeners = new Set<() => void>();
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
      listeners.forEach((listener) => listener());
    });
  }
  const ended = once(child, 'close').then(([code]) => {
    running.delete(command);
    return { code, output };
  });

  const command = {
    pid: child.pid!,
    ended,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
    pressControlC() {
      process.kill(-child.pid!, 'SIGINT');
      return ended;
    },
    /** The pattern's first group, once it has been printed. */
    prints(pattern: RegExp) {
      return new Promise<string>((resolve, reject) => {
        const look = () => pattern.test(output) && resolve(pattern.exec(output)![1]);
        listeners.add(look);
        look();
        void ended.then(() => reject(new Error(`It ended without printing ${pattern}:\n${output}`)));
      });
    },
  };
  running.add(command);
  return command;
}
