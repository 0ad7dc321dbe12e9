import { expect, test } from '@jest/globals';
import { effect, START } from '../support/engine.js';
import { atEnd, latch, never, numbered, stepped, times, transactional, worker } from './support.js';

// A worker whose own clock stands still sends no heartbeat: to the others it has frozen or crashed.

const minutesIn = (minutes: number) => new Date(Date.parse(START) + minutes * 60_000);

const shapes = {
  transaction: (wait, note) => transactional('job', (run) => effect(run.tx, run, note).then(wait)),
  commit: (wait, note) => stepped('job', (run) => run.commit((tx) => effect(tx, run, note).then(wait))),
  step: (wait, note) =>
    stepped('job', async (run) => {
      const stored = await run.step('call', () => Promise.resolve(wait()).then(() => note));
      await run.commit((tx) => effect(tx, run, stored));
    }),
};

test.each(Object.keys(shapes))('a worker that wakes after its lease was taken cannot write its %s', async (shape) => {
  const [frozen, thaw, taken, finish] = [latch(), latch(), latch(), latch()];
  const first = await worker([shapes[shape](() => (frozen.open(), thaw.opened), 'first')]);
  const second = await worker([shapes[shape](() => (taken.open(), finish.opened), 'second')], {
    database: first.database,
    now: minutesIn(1),
  });
  await first.due('job');
  const firstDone = first.driver.runDue();
  await frozen.opened;
  const secondDone = second.driver.runDue();
  await taken.opened;
  thaw.open();
  await firstDone;
  const meanwhile = [await first.effects(), await first.sql('SELECT * FROM tickwork.steps')];
  finish.open();
  await secondDone;
  expect(meanwhile).toEqual([[], []]);
  expect(await first.effects()).toMatchObject([{ note: 'second' }]);
  expect(await first.outcomes('job')).toEqual(['lost succeeded']);
});

test('a worker that lost its slot cannot free it', async () => {
  const [frozen, thaw, taken, finish] = [latch(), latch(), latch(), latch()];
  const slot = { slot: 'books' };
  const Other = transactional('other', () => null, slot);
  const first = await worker([stepped('job', () => (frozen.open(), thaw.opened), slot), Other]);
  const second = await worker([stepped('job', () => (taken.open(), finish.opened), slot)], {
    database: first.database,
    now: minutesIn(1),
  });
  await first.due('job');
  const firstDone = first.driver.runDue();
  await frozen.opened;
  const secondDone = second.driver.runDue();
  await taken.opened;
  thaw.open();
  await firstDone;
  await first.due(Other);
  expect(await first.driver.runDue()).toEqual([]);
  finish.open();
  await secondDone;
  expect(await first.driver.runDue()).toMatchObject([{ handler: 'other', state: 'succeeded' }]);
});

test('a run that crashes every worker fails in the end, and costs its neighbours nothing', async () => {
  const observer = await worker([]);
  const poison = (crash: () => void) =>
    transactional('job', (run) => (run.payload.n === 0 ? (crash(), never()) : effect(run.tx, run)), { attempts: 2 });
  await observer.due(poison(never), numbered(3));
  const crashed: (() => Promise<unknown>)[] = [];
  atEnd(() => Promise.all(crashed.map((bury) => bury())));
  for (const life of [0, 1, 2, 3]) {
    const crash = latch();
    const next = await worker([poison(crash.open)], { database: observer.database, now: minutesIn(life) });
    const neighbours = life === 1 && next.seen('job', 'succeeded', 2);
    const going = next.driver.advance('PT10S');
    crashed.push(() => going);
    await Promise.all([crash.opened, neighbours]);
  }
  const last = await worker([poison(never)], { database: observer.database, now: minutesIn(4) });
  await last.driver.runDue();
  expect(await last.outcomes('job')).toEqual(['lost lost failed failed', ...times(2, 'lost succeeded')]);
  expect([(await last.effects()).length, await last.causes()]).toEqual([2, ['run-failed']]);
});

test('a run cancelled in a shared transaction commits nothing, and its neighbours succeed once', async () => {
  const Job = transactional('job', async (run) => {
    await effect(run.tx, run, String(run.payload.n));
    if (run.payload.n === 1) await doors.system((tx) => runs.cancel(tx, run.id));
  });
  const { due, driver, doors, runs, effects, outcomes } = await worker([Job]);
  await due(Job, numbered(3));
  await driver.advance('PT1M');
  expect(await outcomes('job')).toEqual(['succeeded', 'cancelled', 'succeeded']);
  expect((await effects()).map(({ note }) => note).sort()).toEqual(['0', '2']);
});

test('a cancelled run keeps its slot until its worker has let go', async () => {
  const [started, finish] = [latch<string>(), latch()];
  const Other = transactional('other', () => null, { slot: 'books' });
  const first = await worker([stepped('job', ({ id }) => (started.open(id), finish.opened), { slot: 'books' })]);
  const second = await worker([Other], { database: first.database });
  await first.due('job');
  const firstDone = first.driver.runDue();
  const id = await started.opened;
  await second.doors.system((tx) => second.runs.cancel(tx, id));
  await second.due(Other);
  const meanwhile = await second.driver.runDue();
  finish.open();
  await firstDone;
  expect(meanwhile).toEqual([]);
  expect(await second.driver.runDue()).toMatchObject([{ handler: 'other', state: 'succeeded' }]);
});
