import pg from 'pg';

const LEASE_LOST = 'TW001';

export interface Held {
  id: string;
  lease_id: string;
}

export class LeaseLost extends Error {
  readonly code = LEASE_LOST;

  constructor() {
    super('This worker no longer holds the run: it was cancelled, or its lease ran out');
  }
}

export function codeOf(error: unknown): string | undefined {
  const { code, driverError } = Object(error) as { code?: string; driverError?: { code?: string } };
  return driverError?.code ?? code;
}

export function isLeaseLost(error: unknown): boolean {
  return codeOf(error) === LEASE_LOST;
}

// These travel in one message with the COMMIT, which takes no parameters. The ids are UUIDs that PostgreSQL gave us.

/** Raises unless the worker still holds the run, and keeps it held until the commit. */
export function holdRunSql({ id, lease_id }: Held): string {
  return `SELECT tickwork.hold_run('${lease_id}', '${id}')`;
}

/** Marks runs of one lease as succeeded, or raises. Answers `woke`: whether a schedule was waiting for one of them. */
export function finishRunsSql(runs: (Held & { result?: unknown })[], now: Date): string {
  const results = runs
    .filter(({ result }) => result !== undefined && result !== null)
    .map(({ id, result }) => [id, result]);
  const json = results.length === 0 ? 'NULL' : pg.escapeLiteral(JSON.stringify(Object.fromEntries(results)));
  const ids = runs.map(({ id }) => id).join();
  return `SELECT tickwork.finish_runs('${runs[0]?.lease_id}', '{${ids}}', '${now.toISOString()}', ${json}) AS woke`;
}

export function wokeSchedule(answers: pg.QueryResult[]): boolean {
  return answers.some(({ rows }) => (rows[0] as { woke?: boolean } | undefined)?.woke);
}
