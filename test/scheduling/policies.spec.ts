import { describe, expect, test } from '@jest/globals';
import { RunHandler, Snooze } from 'tickwork/scheduling';
import { at, cron, fail, halfPast, owner, shareEngine, states, times, Work } from './fixture.js';

@RunHandler('newest', { catchUp: 'latest' })
class Newest {
  handle() {}
}

const t = shareEngine([Newest]);
const { put, schedules, runs, advance, runDue, outage, history } = t;

/** Keeps the first run unfinished until then. */
const busyUntil = (end: Date) => () => {
  if (t.engine.clock.now() < end) throw new Snooze(end);
};

describe.each(['an outage', 'a pause'])('catching up after %s', (cause) => {
  test.each([
    [{}, ['00:30 succeeded', '01:30 succeeded', '02:30 succeeded']],
    [{ catchUp: 'latest' }, ['00:30 skipped', '01:30 skipped', '02:30 succeeded']],
    [{ catchUp: 'none' }, ['00:30 skipped', '01:30 skipped', '02:30 skipped']],
    [{ expiresAfter: 'PT90M' }, ['00:30 skipped', '01:30 succeeded', '02:30 succeeded']],
  ])('%j', async (policies, expected) => {
    const { id } = await put(policies);
    if (cause === 'a pause') {
      await schedules.pause(id);
      await advance('PT3H');
      await schedules.resume(id);
    } else outage('PT3H');
    const done = await advance('PT1H');
    expect(states(done)).toEqual([...expected, '03:30 succeeded']);
    expect(done.map((run) => run.reason !== null)).toEqual(done.map((run) => run.state === 'skipped'));
  });
});

test('a handler sets the defaults, and a schedule overrides them', async () => {
  await schedules.put(Newest, { owner, timing: halfPast });
  await schedules.put(Newest, { owner, key: 'all', timing: cron('40 * * * *'), catchUp: 'all' });
  outage('PT2H');
  await runDue();
  expect(states(await history())).toEqual(['00:30 skipped', '00:40 succeeded', '01:30 succeeded', '01:40 succeeded']);
});

describe('a 90-second run on a 60-second schedule', () => {
  test.each([
    ['skip', ['00:01:30', null, '00:02:00']],
    ['wait', ['00:01:30', '00:01:30', '00:02:00']],
    ['allow', ['00:01:30', '00:01:00', '00:02:00']],
  ])('with overlap: %s', async (overlap, starts) => {
    await put({ timing: cron('* * * * *'), overlap });
    Work.does = ({ dueAt }) => dueAt < at('00:01') && busyUntil(at('00:01:30'))();
    await advance('PT2M');
    const all = await history();
    expect(all.map((run) => run.startedAt)).toEqual(starts.map((time) => time && at(time)));
    if (overlap === 'skip')
      expect(all[1]).toMatchObject({ state: 'skipped', reason: expect.stringContaining('overlap') });
  });
});

test('overlap: skip also skips an occurrence that overtakes a waiting one', async () => {
  const { id } = await put({ overlap: 'skip', catchUp: 'latest' });
  outage('PT1H');
  await schedules.trigger(id);
  Work.does = busyUntil(at('02:00'));
  await advance('PT2H');
  expect(states(await history())).toEqual(['00:30 skipped', '01:00 succeeded', '01:30 skipped', '02:30 succeeded']);
});

describe('a month’s outage of an every-second schedule', () => {
  const MONTH = 30 * 86_400;
  const covered = (all) =>
    all.reduce((sum, { dueAt, skippedUntil }) => sum + (skippedUntil ? (skippedUntil - dueAt) / 1000 : 1), 0);

  test.each([
    [{ catchUp: 'latest' }, 1],
    [{ catchUp: 'none' }, 1],
    [{ expiresAfter: 'PT5S' }, 6],
    [{ overlap: 'skip' }, 0],
  ])('accounts for every occurrence in few records: %j', async (policies, ran) => {
    await put({ timing: cron('* * * * * *'), ...policies });
    if (ran === 0) {
      Work.does = busyUntil(at('00:00', 31));
      await runDue();
    }
    outage(MONTH * 1000);
    await runDue();
    const all = await history();
    expect(all.length).toBeLessThan(110);
    expect(covered(all)).toBe(MONTH + 1);
    expect(all.filter((run) => run.state === 'succeeded')).toHaveLength(ran);
  });

  test('keeps the rest on record when a part is backfilled', async () => {
    const { id } = await put({ timing: cron('* * * * * *'), catchUp: 'latest' });
    outage(MONTH * 1000);
    await runDue();
    expect(await schedules.backfill(id, { from: at('00:01:39'), to: at('00:01:42') })).toEqual({ queued: 4 });
    expect(covered(await history())).toBe(MONTH + 1);
  });
});

test('five attempts, ever further apart, and a retry gives five more', async () => {
  await put({ limit: 1 });
  Work.does = () => Promise.reject(new Error('Not yet'));
  const [run] = await advance('PT1H');
  expect(run).toMatchObject({ state: 'failed', reason: expect.stringContaining('Not yet') });
  const waits = run.attempts.slice(1).map((attempt, n) => (attempt.startedAt - run.attempts[n].startedAt) / 2 ** n);
  expect(waits.map((wait) => wait >= 750 && wait <= 1000)).toEqual([true, true, true, true]);
  await runs.retry(run.id);
  expect((await advance('PT1H'))[0].attempts).toHaveLength(10);
  expect(await t.engine.effects()).toEqual([]);
});

test.each([
  ['retry', ['00:30', '01:30', '02:30']],
  ['dismiss', ['01:30', '02:30']],
])('onFailure: block holds later occurrences until a %s', async (action, expected) => {
  await put({ onFailure: 'block' });
  Work.does = fail;
  const [failed, ...later] = await advance('PT3H');
  expect(later).toEqual([]);
  Work.does = undefined;
  await runs[action](failed.id);
  expect(times(await runDue())).toEqual(expected);
});

test('a run limit counts neither skips nor triggers, and can be raised', async () => {
  const { id } = await put({ limit: 2, catchUp: 'latest' });
  await schedules.trigger(id);
  await runDue();
  outage('PT2H');
  expect(states(await advance('PT3H'))).toEqual(['00:30 skipped', '01:30 succeeded', '02:30 succeeded']);
  expect((await schedules.get(id)).state).toBe('finished');
  await schedules.change(id, { limit: 3 });
  expect(times(await advance('PT3H'))).toEqual(['05:30']);
});

test('bounds are inclusive, and excepted dates are left out', async () => {
  const bounds = { startsAt: at('09:00', 1), endsAt: at('09:00', 3), except: ['2027-03-03'] };
  const { id } = await put({ timing: { ...cron('0 9 * * *'), ...bounds } });
  expect((await advance('P6D')).map((run) => run.dueAt)).toEqual([bounds.startsAt, bounds.endsAt]);
  expect((await schedules.get(id)).state).toBe('finished');
});

test('jitter is fixed for a schedule, differs between them, and is not lateness', async () => {
  for (const key of 'abcd') await put({ key, jitter: 'PT20M', catchUp: 'none', expiresAfter: 'PT1S' });
  const done = await advance('PT2H');
  expect(states(done)).toEqual([...Array(4).fill('00:30 succeeded'), ...Array(4).fill('01:30 succeeded')]);
  const delays = done.map((run) => run.startedAt - run.dueAt);
  expect(delays.slice(4)).toEqual(delays.slice(0, 4));
  expect(new Set(delays).size).toBeGreaterThan(1);
  expect(delays.every((delay) => delay >= 0 && delay < 20 * 60_000)).toBe(true);
});
