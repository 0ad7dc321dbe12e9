import { createHook } from 'node:async_hooks';
import { expect, test } from '@jest/globals';
import { Queues } from 'tickwork/scheduling';
import { startRedis } from '#local-servers';
import { atEnd, latch, liveWorker, never, numbered, stepped, transactional } from '../runs/support.js';
import { effect } from '../support/engine.js';

test('a worker that is told to stop lets a handler write, and starts nothing more', async () => {
  const [started, goOn] = [latch(), latch()];
  const Slow = stepped('slow', async (run) => {
    started.open();
    await goOn.opened;
    await run.commit((tx) => effect(tx, run));
  });
  const { app, due, effects, outcomes, sql } = await liveWorker([Slow], { drainTimeout: 30_000 });
  await due(Slow);
  await started.opened;
  const closed = app.close();
  await outcomes('slow');
  await due(Slow);
  goOn.open();
  await closed;
  // A claim that was under way may have queued the second run, which then has no attempt.
  expect([(await outcomes('slow')).filter(Boolean), (await effects()).length]).toEqual([['succeeded'], 1]);
  expect(await sql('SELECT * FROM tickwork.leases')).toEqual([]);
});

test.each([
  ['transactional', transactional],
  ['stepped', stepped],
])('at the deadline %s runs are handed back, at no cost in attempts', async (_, shape) => {
  const started = latch();
  const Stuck = shape('job', () => (started.open(), never()), { attempts: 1 });
  const first = await liveWorker([Stuck], { drainTimeout: 0 });
  await first.due(Stuck, numbered(3));
  await started.opened;
  await first.app.close();
  const next = await liveWorker([shape('job', ({ attempt }) => attempt)], { database: first.database });
  const done = next.seen('job', 'succeeded', 3);
  next.clock.advance('PT10S');
  await done;
  expect((await next.history({ handler: 'job' })).map(({ result }) => result)).toEqual([1, 1, 1]);
});

/** The sockets and timers made from now on that would keep the process alive. */
function watchHandles() {
  const open = new Map<number, { hasRef(): boolean; made: string }>();
  const hook = createHook({
    init(id, type, _, resource: { hasRef(): boolean }) {
      if (type !== 'TCPWRAP' && type !== 'Timeout') return;
      open.set(id, { hasRef: () => resource.hasRef(), made: `${type} ${new Error().stack}` });
    },
    destroy: (id) => void open.delete(id),
  }).enable();
  atEnd(() => hook.disable());
  return () => [...open.values()].filter((handle) => handle.hasRef()).map(({ made }) => made);
}

test.each([
  ['up', true],
  ['never reachable', true],
  ['gone', true],
  ['gone', false],
])('with Redis %s, an app (worker: %s) closes and leaves no handle open', async (state, worker) => {
  const server = await startRedis();
  atEnd(() => server.stop());
  if (state === 'never reachable') await server.halt();
  const openHandles = watchHandles();
  const { app, database } = await liveWorker([], { redis: { url: server.url }, worker });
  const queues = app.get(Queues);
  if (state !== 'never reachable') await Promise.all(queues.all.map((queue) => queue.waitUntilReady()));
  if (state === 'gone') {
    await server.halt({ crash: true });
    expect(await queues.isReachable()).toBe(false);
  }
  expect(openHandles()).not.toEqual([]);
  await app.close();
  await database.dataSource.destroy();
  // Sockets take a moment to close, and ioredis gives one that is already closed two seconds.
  const deadline = performance.now() + 10_000;
  while (openHandles().length > 0 && performance.now() < deadline) await new Promise(setImmediate);
  expect(openHandles()).toEqual([]);
});
