import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describeError, InvalidInput } from '#foundation';
import { lockFolder, readIfPresent, writePrivately } from '#local-servers';
import type { Variables } from './supplied-settings.js';

const KEPT = 'settings.json';
const SHARED = 'dev.env';

export function shellQuoted(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Where `dev` keeps its keys and its servers' data. One process holds it at a time. */
export class DataFolder {
  private constructor(
    readonly path: string,
    private readonly unlock: () => void,
  ) {}

  static take(dataDir: string): DataFolder {
    const path = resolve(dataDir);
    try {
      const isNew = mkdirSync(path, { recursive: true }) !== undefined;
      // It holds secrets, and may lie in a repository that knows nothing of it.
      if (isNew) writeFileSync(join(path, '.gitignore'), '*\n');
      return new DataFolder(path, lockFolder(path));
    } catch (error) {
      throw new InvalidInput('TICKWORK_DATA_DIR', `cannot be used: ${describeError(error)}`);
    }
  }

  pathTo(name: string): string {
    return join(this.path, name);
  }

  /** For each of these settings, the value kept from an earlier start, or else the given one, which is kept from now. */
  keep(fresh: Variables): Variables {
    const kept = { ...fresh, ...this.readKept() };
    writePrivately(this.pathTo(KEPT), `${JSON.stringify(kept, null, 2)}\n`);
    return Object.fromEntries(Object.entries(kept).filter(([name]) => name in fresh));
  }

  /** Writes the settings for other processes' shells to load while this one runs. Answers the file. */
  share(settings: Variables): string {
    const lines = Object.entries(settings).map(([name, value]) => `export ${name}=${shellQuoted(value)}\n`);
    writePrivately(this.pathTo(SHARED), lines.join(''));
    return this.pathTo(SHARED);
  }

  release(): void {
    rmSync(this.pathTo(SHARED), { force: true });
    this.unlock();
  }

  private readKept(): Variables {
    const file = this.pathTo(KEPT);
    try {
      return JSON.parse(readIfPresent(file) ?? '{}') as Variables;
    } catch (cause) {
      // The parser's own message would quote the keys.
      throw new Error(`${file} cannot be read as JSON. Mend or restore it: stored secrets need its key.`, { cause });
    }
  }
}
