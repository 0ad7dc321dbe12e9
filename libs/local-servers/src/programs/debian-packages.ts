import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isRoot } from './accounts.js';
import { run } from './run.js';

export function hasDebianPackages(): boolean {
  return existsSync('/etc/debian_version');
}

/** Where a package is unpacked. Not in root's home, which the server's own account could not enter. */
export function unpackedRoot(debianPackage: string): string {
  const userCache = isRoot() ? '/var/cache' : join(homedir(), '.cache');
  return join(process.env.XDG_CACHE_HOME || userCache, 'tickwork', debianPackage);
}

/** Unpacks a package, and those it needs that the system lacks. It takes no privilege and installs nothing. */
export async function unpack(debianPackage: string): Promise<void> {
  const root = unpackedRoot(debianPackage);
  await mkdir(dirname(root), { recursive: true });
  const work = await mkdtemp(`${root}-download-`);
  try {
    const files = join(work, 'files');
    for (const archive of await download(debianPackage, work)) await run('dpkg', ['-x', archive, files]);
    await rename(files, root).catch((error: unknown) => {
      const anotherProcessWasFirst = existsSync(root);
      if (!anotherProcessWasFirst) throw error;
    });
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function download(debianPackage: string, work: string): Promise<string[]> {
  const [lists, archives] = [join(work, 'lists'), join(work, 'archives')];
  for (const folder of [lists, archives]) await mkdir(join(folder, 'partial'), { recursive: true });
  const options = [`Dir::State::Lists=${lists}`, `Dir::Cache=${work}`, 'Debug::NoLocking=true'];
  const aptGet = (...args: string[]): Promise<unknown> =>
    run('apt-get', ['-qq', ...options.flatMap((option) => ['-o', option]), ...args]);

  // One broken source fails the update, yet the others may well have the package.
  const updateFailure = await aptGet('update').then(
    () => '',
    (error: Error) => error.message,
  );
  await aptGet('install', '--download-only', '--no-install-recommends', '--reinstall', debianPackage).catch(
    (error: Error) => Promise.reject(new Error(updateFailure + error.message)),
  );
  return (await readdir(archives)).filter((name) => name.endsWith('.deb')).map((name) => join(archives, name));
}
