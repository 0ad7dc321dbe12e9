import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { RunEvents, type SteppedRun } from 'tickwork/scheduling';
import { latch, liveWorker, never, numbered, stepped, times, transactional } from '../runs/support.js';
import { effect } from '../support/engine.js';

async function fleet(size: number, providers: unknown[]) {
  const deployment = `test-${randomUUID()}`;
  const first = await liveWorker(providers, { deployment });
  const join = () => liveWorker(providers, { deployment, database: first.database, now: first.clock });
  const workers = [first, ...(await Promise.all(numbered(size - 1).map(join)))];
  const succeeded = (count: number) =>
    new Promise<void>((resolve) => {
      for (const { app } of workers)
        app
          .get(RunEvents)
          .subscribe((event) => event.workspaceId && event.state === 'succeeded' && --count === 0 && resolve());
    });
  return { ...first, join, succeeded };
}

test('four workers, with others coming and going, give each occurrence one run', async () => {
  const Write = transactional('write', (run) => effect(run.tx, run));
  const { doors, schedules, clock, join, succeeded, sql, withTimePassing } = await fleet(4, [Write]);
  const timing = { kind: 'cron', expression: '30 * * * *' } as const;
  const inputs = numbered(20).map(({ n }) => ({ owner: { type: 'thing', id: String(n) }, timing }));
  for (const workspace of 'abc') await doors.workspace(workspace, (tx) => schedules.putMany(tx, 'write', inputs));
  for (let restart = 0; restart < 3; restart++) await (await join()).app.close();
  const done = succeeded(300);
  clock.advance('PT5H');
  await withTimePassing(done);
  expect(await sql('SELECT count(*)::int AS all, count(DISTINCT run_id)::int AS runs FROM effects')).toEqual([
    { all: 300, runs: 300 },
  ]);
});

test.each([
  [{ concurrency: 3 }, 3],
  [{ slot: 'books' }, 1],
])('%j holds across workers', async (options, limit) => {
  let [going, most] = [0, 0];
  const full = latch();
  const work = async (run: SteppedRun) => {
    most = Math.max(most, ++going);
    if (going === limit) full.open();
    await full.opened;
    await run.progress('working');
    going--;
  };
  const handlers = (limit === 1 ? ['one', 'two'] : ['one']).map((name) => stepped(name, work, options));
  const { due, succeeded } = await fleet(3, handlers);
  const done = succeeded(24);
  await Promise.all([...'abcdef'].map((workspace, n) => due(handlers[n % handlers.length], numbered(4), workspace)));
  await done;
  expect(most).toBe(limit);
});

test('a cancel aborts the signal at the next heartbeat, and the run cannot commit', async () => {
  const started = latch<SteppedRun>();
  const Long = stepped('long', (run) => (started.open(run), never()));
  const { due, doors, runs, clock, outcomes } = await liveWorker([Long]);
  await due(Long);
  const run = await started.opened;
  const aborted = new Promise((resolve) => run.signal.addEventListener('abort', resolve));
  await doors.system((tx) => runs.cancel(tx, run.id));
  await expect(run.commit((tx) => effect(tx, run))).rejects.toThrow(/no longer holds/);
  clock.advance('PT4S');
  await aborted;
  expect(await outcomes('long')).toEqual(['cancelled']);
});

test.each([
  ['transactional', transactional],
  ['stepped', stepped],
])('%s runs that hang in one workspace do not hold up another', async (_, shape) => {
  const stuck = latch();
  const Job = shape('job', ({ workspaceId }) => (workspaceId === 'a' ? (stuck.open(), never()) : null));
  const { due, seen, history } = await liveWorker([Job], { transactions: 1, concurrency: 2, drainTimeout: 0 });
  await due(Job, numbered(300));
  await stuck.opened;
  const done = seen('job', 'succeeded');
  await due(Job, [{}], 'b');
  await done;
  expect((await history({ handler: 'job', workspaceId: 'b' })).map(({ state }) => state)).toEqual(['succeeded']);
});

test('a timeout frees the capacity for the same workspace', async () => {
  const stuck = latch();
  const Job = stepped('job', ({ payload }) => (payload.n === 0 ? (stuck.open(), never()) : null), {
    timeout: 500,
    attempts: 1,
    concurrency: 1,
  });
  const { due, seen, clock, outcomes } = await liveWorker([Job], { concurrency: 1 });
  await due(Job, numbered(1));
  await stuck.opened;
  await due(Job, times(2, { n: 1 }));
  const done = seen('job', 'succeeded', 2);
  clock.advance(500);
  await done;
  expect((await outcomes('job')).sort()).toEqual(['failed', 'succeeded', 'succeeded']);
});
