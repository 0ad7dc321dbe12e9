import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify, isRunning } from './process-identity.js';

/**
 * Takes a folder for this process, and answers the function that gives it back.
 * Each contender leaves its claim before it looks for others, so two can never both win. A dead one's claim is void.
 */
export function lockFolder(folder: string): () => void {
  const claims = join(folder, 'lock');
  const self = identify(process.pid);
  const ownClaim = `${self.pid}@${self.began}`;
  const withdraw = (claim: string): void => rmSync(join(claims, claim), { force: true });

  mkdirSync(claims, { recursive: true });
  writeFileSync(join(claims, ownClaim), '');
  for (const claim of readdirSync(claims).filter((name) => name !== ownClaim)) {
    const [pid, began = ''] = claim.split('@');
    if (isRunning({ pid: Number(pid), began })) {
      withdraw(ownClaim);
      throw new Error(`${folder} is in use by another Tickwork (process ${pid})`);
    }
    withdraw(claim);
  }
  return () => withdraw(ownClaim);
}
