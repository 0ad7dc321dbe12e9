import { setTimeout as wait } from 'node:timers/promises';
import pg from 'pg';
import { failsOnce, SLOW_WAIT, type Load, type Spec } from '../loads.ts';

export interface Context {
  databaseUrl: string;
  redisUrl: string;
  load: Load;
  instant: number;
}

export interface Progress {
  /** A handler has been called for the schedule with this index. */
  started(index: number, dueAt?: number): void;
  finished(count: number): void;
}

export interface Side {
  /** Makes whatever the side needs, and answers with the function that saves schedules as quickly as it can. */
  prepare(context: Context): Promise<{
    saveAll(specs: Spec[]): Promise<unknown>;
    /** In one transaction of the caller's. `inBulk` asks for one call for all, if the side has one. */
    saveInTransaction?(specs: Spec[], inBulk: boolean): Promise<unknown>;
  }>;
  work(context: Context, progress: Progress): Promise<void>;
}

export interface Job {
  index: number;
  workspace: string;
}

export const INSERT_ONE = 'INSERT INTO effects (workspace_id, index) VALUES ($1, $2)';
export const READ_ONE = 'SELECT $1::integer';
export const INSERT_MANY = 'INSERT INTO effects (workspace_id, index) SELECT * FROM unnest($1::text[], $2::integer[])';

export const columnsOf = (jobs: Job[]): unknown[] => [jobs.map((job) => job.workspace), jobs.map((job) => job.index)];

/** What every side's handler does before it writes. */
export function begin({ load }: Context, progress: Progress): (index: number, dueAt?: number) => void {
  const failed = new Set<number>();
  return (index, dueAt) => {
    progress.started(index, dueAt);
    if (failsOnce(load, index) && !failed.has(index)) {
      failed.add(index);
      throw new Error('This run fails once');
    }
  };
}

/** The peers' handler: prepared statements, outside any transaction. Where the load allows, calls are gathered into one. */
export function peerHandler(context: Context, progress: Progress): (job: Job) => Promise<unknown> {
  const pool = new pg.Pool({ connectionString: context.databaseUrl, max: 10, idleTimeoutMillis: 0 });
  const start = begin(context, progress);
  const insertTogether = gathered((jobs: Job[]) =>
    pool.query({ name: 'many', text: INSERT_MANY, values: columnsOf(jobs) }),
  );
  return async (job) => {
    start(job.index);
    if (context.load.work === 'slow') return wait(SLOW_WAIT);
    if (context.load.work === 'batch') return insertTogether(job);
    if (context.load.work === 'two') await pool.query({ name: 'read', text: READ_ONE, values: [job.index] });
    return pool.query({ name: 'one', text: INSERT_ONE, values: [job.workspace, job.index] });
  };
}

/** Joins the calls that arrive while the last batch is being written. */
export function gathered<Item>(write: (items: Item[]) => Promise<unknown>): (item: Item) => Promise<unknown> {
  let items: Item[] = [];
  let last: Promise<unknown> = Promise.resolve();
  return (item) => {
    if (items.push(item) === 1) {
      last = last
        .then(() => new Promise(setImmediate))
        .then(() => {
          const batch = items;
          items = [];
          return write(batch);
        });
    }
    return last;
  };
}

export async function inParallel<Item>(
  items: Item[],
  lanes: number,
  work: (item: Item) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  await Promise.all(
    Array.from({ length: lanes }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}

export function slices<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}
