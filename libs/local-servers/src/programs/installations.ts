import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Account } from './accounts.js';
import { hasDebianPackages, unpack, unpackedRoot } from './debian-packages.js';
import { run } from './run.js';

export interface Wanted {
  name: string;
  /** The versions that `accepts`, in words. */
  versions: string;
  /** All must stand in one folder. The first is asked for its version. */
  programs: [string, ...string[]];
  accepts(majorVersion: number): boolean;
  /** Where Debian's packages put the programs, under `root`. */
  debianFolders(root: string): string[];
  packages: { debian: string; homebrew: string; conda: string };
  /** The setting that names a server which is already running. */
  setting: string;
  account?: Account;
}

export interface Installation {
  folder: string;
  env: NodeJS.ProcessEnv;
}

/** Finds a server's programs on this system or, failing that, unpacks the distribution's own. */
export async function findInstallation(wanted: Wanted, report?: (progress: string) => void): Promise<Installation> {
  const found = await firstUsable(wanted, [...installed(wanted), ...unpacked(wanted)]);
  if (found) return found;
  if (!hasDebianPackages()) throw notInstalled(wanted);

  const root = unpackedRoot(wanted.packages.debian);
  report?.(`${wanted.name} is not installed: unpacking this system's packages into ${root}`);
  await unpack(wanted.packages.debian).catch((error: Error) => {
    throw notInstalled(wanted, `Unpacking it failed: ${error.message.trim()}`);
  });
  const fresh = await firstUsable(wanted, unpacked(wanted));
  if (!fresh) throw notInstalled(wanted, `The copy in ${root} cannot serve. Remove that folder to unpack it afresh.`);
  return fresh;
}

export function subfolders(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function installed(wanted: Wanted): Installation[] {
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return [...onPath, ...wanted.debianFolders('/')].map((folder) => ({ folder: resolve(folder), env: environment() }));
}

function unpacked(wanted: Wanted): Installation[] {
  const root = unpackedRoot(wanted.packages.debian);
  const libraries = ['usr/lib', 'lib']
    .flatMap((folder) => subfolders(join(root, folder)))
    .filter((folder) => folder.includes('-linux-gnu'));
  return wanted.debianFolders(root).map((folder) => ({ folder, env: environment(libraries.join(delimiter)) }));
}

// Servers get none of our environment: it holds secrets, and settings such as PGDATA that would redirect them.
function environment(libraryPath = process.env.LD_LIBRARY_PATH): NodeJS.ProcessEnv {
  return { PATH: '/usr/bin:/bin', LC_ALL: 'C', LD_LIBRARY_PATH: libraryPath };
}

async function firstUsable(wanted: Wanted, candidates: Installation[]): Promise<Installation | undefined> {
  for (const { folder, env } of candidates) {
    if (!wanted.programs.every((program) => existsSync(join(folder, program)))) continue;
    try {
      const { stdout } = await run(join(folder, wanted.programs[0]), ['--version'], {
        cwd: '/',
        env,
        ...wanted.account,
      });
      if (wanted.accepts(Number(/\d+/.exec(stdout)?.[0]))) return { folder, env };
    } catch {
      // It is broken, or out of the account's reach: the next may do.
    }
  }
  return undefined;
}

function notInstalled({ name, versions, packages, setting }: Wanted, detail?: string): Error {
  const install =
    process.platform === 'darwin'
      ? `brew install ${packages.homebrew} && brew link ${packages.homebrew}`
      : `conda install -c conda-forge ${packages.conda}`;
  const advice = `Install it with \`${install}\`, or set ${setting}, or run \`docker compose up\`.`;
  return new Error([`${name} ${versions} is not installed. ${advice}`, detail].filter(Boolean).join('\n'));
}
