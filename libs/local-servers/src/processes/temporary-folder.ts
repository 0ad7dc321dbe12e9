import { spawn } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { canReach, serverAccount } from '../programs/accounts.js';
import { PID_FILE } from './server-process.js';

// Its input closes when this process ends, however that happens. An orderly removal kills it first.
const UNDERTAKER = `
  read -r _
  read -r pid _ < "$1/${PID_FILE}" && kill -INT "$pid" && sleep 3
  rm -rf "$1"`;

export interface TemporaryFolder {
  path: string;
  remove(): void;
}

/** A server's folder that does not outlive this process, and nor does the server in it. */
export function temporaryFolder(name: string): TemporaryFolder {
  const parent = canReach(serverAccount(), tmpdir()) ? tmpdir() : '/tmp';
  const path = mkdtempSync(join(parent, `tickwork-${name.toLowerCase()}-`));
  chmodSync(path, 0o711);
  const undertaker = spawn('/bin/sh', ['-c', UNDERTAKER, 'sh', path], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  undertaker.unref();
  (undertaker.stdin as Socket).unref();
  return {
    path,
    remove() {
      undertaker.kill('SIGKILL');
      rmSync(path, { recursive: true, force: true });
    },
  };
}
