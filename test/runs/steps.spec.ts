import { expect, test } from '@jest/globals';
import { FinalFailure, type SteppedRun } from 'tickwork/scheduling';
import { effect } from '../support/engine.js';
import { latch, never, numbered, stepped, worker } from './support.js';

test('a stored step is not redone, a failed one keeps its key, and fromStep redoes the rest', async () => {
  const calls: string[][] = [];
  let refuse = true;
  const Pay = stepped('pay', async (run) => {
    const call = (name: string) =>
      run.step(name, ({ idempotencyKey }) => {
        calls.push([name, idempotencyKey]);
        if (calls.length === 2) throw new Error('Provider down');
        return { at: new Date(0), call: calls.length };
      });
    const results = [await call('quote'), await call('charge'), await call('receipt')];
    if (refuse) throw new FinalFailure('Refused');
    await run.commit(async (tx) => effect(tx, run).then(() => results));
  });
  const { due, driver, doors, runs, effects, causes } = await worker([Pay]);
  await due(Pay);
  const [{ id, state }] = await driver.advance('PT1M');
  expect([state, await causes()]).toEqual(['failed', ['run-failed']]);
  await expect(doors.system((tx) => runs.retry(tx, id, { fromStep: 'nope' }))).rejects.toThrow(/fromStep/);
  refuse = false;
  await doors.system((tx) => runs.retry(tx, id, { fromStep: 'charge' }));
  const [{ result }] = await driver.runDue();
  expect(calls.map(([name]) => name)).toEqual(['quote', 'charge', 'charge', 'receipt', 'charge', 'receipt']);
  expect(new Set(calls.map(([, key]) => key)).size).toBe(3);
  expect(result).toEqual([1, 5, 6].map((call) => ({ at: '1970-01-01T00:00:00.000Z', call })));
  expect([(await effects()).length, await causes()]).toEqual([1, []]);
});

test('two runs never share an idempotency key', async () => {
  const Key = stepped('key', (run) => run.step('send', ({ idempotencyKey }) => idempotencyKey));
  const { due, driver } = await worker([Key]);
  await due(Key, numbered(3));
  expect(new Set((await driver.runDue()).map(({ result }) => result)).size).toBe(3);
});

test.each([
  [true, 1, { state: 'failed', reason: expect.stringMatching(/at-most-once step send was cut off/) }],
  [false, 2, { state: 'succeeded' }],
])('a step that is cut off, with atMostOnce %s, is called %i times', async (atMostOnce, expected, ending) => {
  let calls = 0;
  const send = () => {
    if (++calls > 1) return;
    clock.advance('PT5M');
    return never();
  };
  const Send = stepped('send', (run) => run.step('send', send, { atMostOnce }));
  const { due, driver, clock } = await worker([Send]);
  await due(Send);
  expect(await driver.advance('PT10M')).toMatchObject([ending]);
  expect(calls).toBe(expected);
});

const broken = () => Promise.reject(new Error('Broken'));
const later = () => new Promise((resolve) => setImmediate(resolve));

test.each<[string, (run: SteppedRun) => unknown, object, number]>([
  ['a commit', (run) => void run.commit((tx) => effect(tx, run)), { state: 'succeeded' }, 1],
  ['a failing commit', (run) => void run.commit((tx) => effect(tx, run).then(broken)), { reason: 'Broken' }, 0],
  ['a failing step', (run) => void run.step('s', () => later().then(broken)), { reason: 'Broken' }, 0],
  ['progress', (run) => void run.progress(50), { state: 'succeeded', progress: 50 }, 0],
  [
    'a step and then a commit',
    (run) => void run.step('s', later).then(() => run.commit((tx) => effect(tx, run))),
    { state: 'succeeded' },
    1,
  ],
])('%s that is not awaited still decides the run', async (_, perform, ending, written) => {
  const Hasty = stepped('hasty', perform, { attempts: 1 });
  const { due, driver, effects } = await worker([Hasty]);
  await due(Hasty);
  expect(await driver.runDue()).toMatchObject([ending]);
  expect(await effects()).toHaveLength(written);
});

test.each<[string, (run: SteppedRun) => Promise<unknown>, RegExp]>([
  ['writes in a read', (run) => run.read((tx) => effect(tx, run)), /read-only/],
  ['names two steps alike', (run) => run.step('s', later).then(() => run.step('s', later)), /Two steps/],
  ['returns too much from a step', (run) => run.step('s', () => 'x'.repeat(70_000)), /64 KiB/],
])('a handler that %s fails with the cause', async (_, perform, reason) => {
  const Wrong = stepped('wrong', perform);
  const { due, driver } = await worker([Wrong]);
  await due(Wrong);
  expect(await driver.advance('PT1M')).toMatchObject([{ state: 'failed', reason: expect.stringMatching(reason) }]);
});

test('a throw after the commit does not repeat it', async () => {
  const Late = stepped('late', (run) => run.commit((tx) => effect(tx, run)).then(broken));
  const { due, driver, effects, outcomes } = await worker([Late]);
  await due(Late);
  await driver.advance('PT1M');
  expect([await outcomes('late'), (await effects()).length]).toEqual([['succeeded'], 1]);
});

test('progress shows while the run goes, and nothing works once it is over', async () => {
  const [halfway, goOn] = [latch<SteppedRun>(), latch()];
  const Export = stepped('export', async (run) => {
    await run.progress({ done: 5 });
    halfway.open(run);
    await goOn.opened;
    return { rows: 10 };
  });
  const { due, driver, history } = await worker([Export]);
  await due(Export);
  const done = driver.runDue();
  const run = await halfway.opened;
  expect(await history({ handler: 'export' })).toMatchObject([{ state: 'running', progress: { done: 5 } }]);
  goOn.open();
  expect(await done).toMatchObject([{ state: 'succeeded', result: { rows: 10 } }]);
  for (const call of [run.progress(1), run.step('s', later), run.commit((tx) => effect(tx, run))])
    await expect(call).rejects.toThrow(/attempt is over/);
});
