import type { Door } from 'tickwork/tenancy';

/** The stored workspace id of work that belongs to no workspace. */
export const SYSTEM = '';

/** The stored workspace id of sweeps, which are dispatched before all else and travel on their own queue. */
export const SWEEPS = '*';

/** The door for dispatching and leasing. */
export const ENGINE: Door = { role: 'system', byIndex: true };

export function toWorkspaceId(stored: string): string | null {
  return stored === SYSTEM || stored === SWEEPS ? null : stored;
}

export function doorOf(stored: string): Door {
  const workspaceId = toWorkspaceId(stored);
  return workspaceId === null ? { role: 'system' } : { role: 'workspace', workspaceId };
}
