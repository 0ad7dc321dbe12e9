import { expect, test } from '@jest/globals';
import { numbered, times, transactional, worker } from './support.js';

test('a handler takes the runs of its former name', async () => {
  const Old = transactional('billing.old', () => 'old');
  const before = await worker([Old]);
  await before.due(Old);
  const New = transactional('books.new', () => 'new', { formerNames: ['billing.old'] });
  const after = await worker([New], { database: before.database });
  expect(await after.driver.runDue()).toMatchObject([{ result: 'new' }]);
});

test('two handlers under one name stop start-up', async () => {
  const twins = [transactional('twin', () => 1), transactional('other', () => 2, { formerNames: ['twin'] })];
  await expect(worker(twins)).rejects.toThrow(/name twin is already taken/);
});

test('a worker that lacks the handler leaves the run, at no cost, and says so after ten minutes', async () => {
  const New = transactional('new', () => null, { attempts: 1 });
  const old = await worker([]);
  await old.due(New);
  expect(await old.driver.advance('PT9M')).toEqual([]);
  expect(await old.causes()).not.toContain('handler-missing');
  await old.driver.advance('PT2M');
  expect(await old.causes()).toContain('handler-missing');
  const next = await worker([New], { database: old.database, now: old.clock });
  await next.driver.advance('PT2M');
  expect([await next.outcomes('new'), await next.causes()]).toEqual([['succeeded'], []]);
});

test('runs held by hand wait, and go on when they are released', async () => {
  const Held = transactional('held', () => null);
  const { due, driver, doors, handlers, causes, outcomes } = await worker([Held]);
  await doors.system((tx) => handlers.hold(tx, Held, 'Checking prices'));
  await due(Held, numbered(3));
  expect(await driver.advance('PT1H')).toEqual([]);
  expect(await causes()).toEqual(['handler-held']);
  await doors.system((tx) => handlers.release(tx, Held));
  await driver.runDue();
  expect([await outcomes('held'), await causes()]).toEqual([times(3, 'succeeded'), []]);
});

test('a bad deploy trips the breaker, which probes with one run and lifts itself', async () => {
  let [broken, calls] = [true, 0];
  const Bill = transactional('bill', () => (++calls && broken ? Promise.reject(new Error('Bad deploy')) : null), {
    breaker: 3,
    attempts: 2,
    pauseAfter: 1,
  });
  const { due, driver, doors, handlers, causes, history } = await worker([Bill]);
  for (const workspace of 'abcdef') await due(Bill, [{}], workspace);
  await driver.advance('PT10S');
  expect((await doors.system((tx) => handlers.get(tx, Bill))).hold).toMatchObject({ by: 'breaker' });
  calls = 0;
  await driver.advance('PT5M');
  expect([calls, await causes()]).toEqual([10, ['handler-held']]);
  broken = false;
  await driver.advance('PT30S');
  expect((await history({ handler: 'bill' })).map(({ state }) => state)).toEqual(times(6, 'succeeded'));
  expect(await causes()).toEqual([]);
});

test('bad data in one workspace does not trip the breaker', async () => {
  const Bill = transactional('bill', () => Promise.reject(new Error('Bad data')), { breaker: 2, attempts: 2 });
  const { due, driver, causes } = await worker([Bill]);
  await due(Bill, numbered(4));
  await driver.advance('PT1M');
  expect(await causes()).toEqual(times(4, 'run-failed'));
});
