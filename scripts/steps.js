// These run before anything is installed, so they use Node alone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';

export async function install(folder = '.') {
  if (isInstalled(folder)) return;
  console.error('Installing packages');
  const command = existsSync(`${folder}/node_modules`) ? ['install', '--no-save'] : ['ci'];
  // No package here needs its install script, and our own `prepare` would build a second time.
  await run('npm', [
    ...command,
    `--prefix=${folder}`,
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ]);
}

export async function build() {
  console.error('Building');
  await run(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.json']);
}

/** Compares the lockfile with the record that npm writes at the end of an install. */
function isInstalled(folder) {
  const record = `${folder}/node_modules/.package-lock.json`;
  if (!existsSync(record)) return false;
  const [wanted, present] = [`${folder}/package-lock.json`, record].map(
    (file) => JSON.parse(readFileSync(file, 'utf8')).packages,
  );
  return Object.entries(wanted).every(([path, { version, optional }]) =>
    path in present ? present[path].version === version && existsSync(`${folder}/${path}`) : optional || path === '',
  );
}

/** Runs a step, and ends this process if the step fails or is interrupted. */
export async function run(program, args) {
  const child = spawn(program, args, { stdio: 'inherit' });
  let interruption;
  const forward = (signal) => child.kill((interruption = signal));
  process.on('SIGINT', forward).on('SIGTERM', forward);
  const [code] = await once(child, 'exit');
  process.off('SIGINT', forward).off('SIGTERM', forward);
  if (interruption) process.exit(128 + constants.signals[interruption]);
  if (code !== 0) process.exit(code ?? 1);
}
