import { expect, test } from '@jest/globals';
import { Queues, Snooze } from 'tickwork/scheduling';
import { at, cron, shareEngine, times, Work } from './fixture.js';

const t = shareEngine();
const { put, advance, outage, runDue } = t;

test('13 months run in order, each occurrence at its own time, with no Redis', async () => {
  expect(() => t.engine.app.get(Queues)).toThrow();
  await put({ timing: { kind: 'every', interval: 'P1M', start: '2027-01-31T09:00:00' } });
  await put({ key: 'yearly', timing: cron('0 0 1 1 *') });
  const runs = await advance('P13M');
  expect(runs.map((run) => run.dueAt.toISOString().slice(5, 10)).join(' ')).toBe(
    '03-31 04-30 05-31 06-30 07-31 08-31 09-30 10-31 11-30 12-31 01-01 01-31 02-29 03-31',
  );
  expect(runs.map((run) => run.startedAt)).toEqual(runs.map((run) => run.dueAt));
  expect(t.engine.clock.now()).toEqual(new Date('2028-04-01T00:00:00Z'));
});

test('moving the clock alone is an outage', async () => {
  await put();
  outage('PT2H');
  expect(await t.history()).toEqual([]);
  const runs = await runDue();
  expect(times(runs)).toEqual(['00:30', '01:30']);
  expect(runs.map((run) => run.startedAt)).toEqual([at('02:00'), at('02:00')]);
});

test('a backlog larger than the queue is worked off in one call', async () => {
  await put({ timing: cron('* * * * * *'), overlap: 'allow' });
  outage('PT10M');
  expect(await runDue()).toHaveLength(601);
});

test('a run that waits is returned as it stands', async () => {
  await put();
  Work.does = () => Promise.reject(new Snooze(at('05:00')));
  expect(await advance('PT1H')).toMatchObject([{ state: 'queued', nextAttemptAt: at('05:00') }]);
});

test('bad input is refused', async () => {
  const { driver } = t.engine;
  await expect(async () => driver.advance('13 months')).rejects.toThrow('P13M');
  await expect(async () => driver.advance(NaN)).rejects.toThrow('duration');
  await expect(driver.advanceTo(at('00:00', -1))).rejects.toThrow('past');
  await expect(driver.advance(1, { sweeps: 'last' })).rejects.toThrow('latest');
});
