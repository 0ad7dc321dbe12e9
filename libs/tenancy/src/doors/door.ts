import pg from 'pg';

/** A way into the database: a role that cannot bypass row-level security, and at most one workspace. */
export type Door = ({ role: 'workspace'; workspaceId: string } | { role: 'discovery' | 'system' }) & {
  /** Keeps the planner to plain index scans, for tables that fill and empty faster than their statistics follow. */
  byIndex?: boolean;
};

const BY_INDEX = ['jit', 'enable_seqscan', 'enable_bitmapscan']
  .map((setting) => `; SET LOCAL ${setting} = off`)
  .join('');

/** Below the lease, so that a frozen worker's locks fall before its runs are taken over. */
export const TRANSACTION_TIMEOUTS = { lock: 5_000, statement: 15_000, idle: 15_000 };

export function enterSql(door: Door): string {
  const workspaceId = door.role === 'workspace' ? door.workspaceId : '';
  if (door.role === 'workspace' && !/^[^\0]{1,200}$/.test(workspaceId ?? '')) {
    throw new Error('A workspace id is text of 1 to 200 characters');
  }
  return `SET LOCAL ROLE tickwork_${door.role}; SET LOCAL tickwork.workspace_id = ${pg.escapeLiteral(workspaceId)}`;
}

export function beginSql(door: Door): string {
  const { lock, statement, idle } = TRANSACTION_TIMEOUTS;
  return `BEGIN ISOLATION LEVEL READ COMMITTED; ${enterSql(door)}; SET LOCAL lock_timeout = ${lock}; SET LOCAL statement_timeout = ${statement}; SET LOCAL idle_in_transaction_session_timeout = ${idle}${door.byIndex ? BY_INDEX : ''}`;
}
