import { spawnSync } from 'node:child_process';

export interface Account {
  uid: number;
  gid: number;
}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** The account for a server that refuses to run as root. Undefined when ours will do. */
export function serverAccount(): Account | undefined {
  if (!isRoot()) return undefined;
  const account = accountNamed('postgres') ?? accountNamed('nobody');
  if (!account) throw new Error('PostgreSQL cannot run as root, and there is no user "postgres" or "nobody"');
  return account;
}

export function canReach(account: Account | undefined, folder: string): boolean {
  return !account || spawnSync('/bin/sh', ['-c', 'cd "$1"', 'sh', folder], { ...account, cwd: '/' }).status === 0;
}

function accountNamed(name: string): Account | undefined {
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(spawnSync('id', [flag, name], { encoding: 'utf8' }).stdout));
  return uid && gid ? { uid, gid } : undefined;
}
