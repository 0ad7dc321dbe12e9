import { describe, expect, test } from '@jest/globals';
import { Conflict, Snooze } from 'tickwork/scheduling';
import { at, cron, fail, owner, shareEngine, states, times, Work } from './fixture.js';

const t = shareEngine();
const { put, schedules, runs, advance, runDue, outage, history, notices } = t;

describe('a pause', () => {
  test('holds occurrences and waiting runs, survives a put, and raises no notice', async () => {
    const { id } = await put();
    await schedules.trigger(id);
    await schedules.pause(id, 'Audit');
    expect(await put({ payload: 'new' })).toMatchObject({
      state: 'paused',
      pause: { cause: 'manual', reason: 'Audit' },
    });
    expect(await advance('PT1H')).toEqual([]);
    expect(await notices('schedule-paused')).toEqual([]);
    expect(await schedules.resume(id)).toMatchObject({ state: 'active', pause: null });
    expect(times(await runDue())).toEqual(['00:00', '00:30']);
  });

  test('does not cut a snooze short', async () => {
    const { id } = await put({ limit: 1 });
    Work.does = () => Promise.reject(new Snooze(at('02:00')));
    await advance('PT1H');
    Work.does = undefined;
    await schedules.pause(id);
    await schedules.resume(id);
    expect(await advance('PT2H')).toMatchObject([{ state: 'succeeded', startedAt: at('02:00') }]);
  });

  test('lets a trigger run, even if it is paused again', async () => {
    const { id } = await put();
    await schedules.pause(id);
    await schedules.trigger(id);
    await schedules.pause(id);
    expect(await advance('PT1H')).toMatchObject([{ origin: 'trigger', state: 'succeeded' }]);
  });

  test('follows five failed runs in a row, with a notice, and resuming retries them first', async () => {
    const { id } = await put();
    Work.does = fail;
    expect(await advance('PT6H')).toHaveLength(5);
    expect(await schedules.get(id)).toMatchObject({ consecutiveFailures: 5, pause: { cause: 'failures' } });
    expect(await notices('schedule-paused')).toMatchObject([{ message: expect.stringContaining('Out of order') }]);
    Work.does = undefined;
    await schedules.resume(id);
    expect(states(await runDue())).toEqual([0, 1, 2, 3, 4, 5].map((hour) => `0${hour}:30 succeeded`));
    expect([...(await notices('schedule-paused')), ...(await notices('run-failed'))]).toEqual([]);
  });

  test('does not follow failures with a success between', async () => {
    const { id } = await put();
    Work.does = ({ dueAt }) => dueAt.getUTCHours() === 4 || fail();
    expect(await advance('PT9H')).toHaveLength(9);
    expect(await schedules.get(id)).toMatchObject({ state: 'active', consecutiveFailures: 4 });
  });

  test('lets every retry run, though the first fails again', async () => {
    await put({ pauseAfter: 2 });
    Work.does = fail;
    for (const { id } of await advance('PT3H')) await runs.retry(id);
    expect(states(await runDue())).toEqual(['00:30 failed', '01:30 failed']);
  });

  test('follows a next occurrence that throws, and a put mends it', async () => {
    const { id } = await put();
    const other = await put({ key: 'other', limit: 1 });
    await t.engine.sql(`UPDATE tickwork.schedules SET timing = timing || '{"timeZone": "Gone/Zone"}' WHERE id = $1`, [
      id,
    ]);
    expect(await advance('PT2H')).toMatchObject([{ scheduleId: other.id }]);
    expect(await schedules.get(id)).toMatchObject({ state: 'paused', pause: { cause: 'invalid' } });
    expect(await notices('schedule-paused')).toHaveLength(1);
    await put();
    await schedules.resume(id);
    expect(times(await advance('PT1H'))).toEqual(['00:30', '01:30', '02:30']);
  });
});

test('triggers at the instant of an occurrence are runs of their own, and move nothing', async () => {
  const { id } = await put();
  outage('PT30M');
  await schedules.trigger(id);
  await schedules.trigger(id);
  expect(times(await advance('PT1H'))).toEqual(['00:30', '00:30', '00:30', '01:30']);
});

describe('a backfill', () => {
  test('runs, in order and once, what never ran or was skipped', async () => {
    outage('PT2H');
    const { id } = await put({ catchUp: 'latest' });
    outage('PT2H');
    await runDue();
    outage('PT1H');
    const range = { from: at('00:30'), to: at('05:00') };
    expect(await schedules.backfill(id, range)).toEqual({ queued: 3 });
    expect(await schedules.backfill(id, range)).toEqual({ queued: 0 });
    expect(times(await runDue())).toEqual(['00:30', '01:30', '02:30', '04:30']);
    expect(await schedules.backfill(id, range)).toEqual({ queued: 0 });
  });

  test('refuses a range that is reversed, in the future, too long or pruned', async () => {
    const { id } = await put({ timing: cron('* * * * * *') });
    const backfill = (from, to) => schedules.backfill(id, { from, to });
    await expect(backfill(at('00:00'), at('00:00', -1))).rejects.toThrow('before from');
    await expect(backfill(at('00:00'), at('00:01'))).rejects.toThrow('future');
    await expect(backfill(at('00:00', -1), at('00:00'))).rejects.toThrow('10000');
    await t.engine.sql('UPDATE tickwork.schedules SET pruned_through = $1', [at('23:59:30', -1)]);
    await expect(backfill(at('23:59', -1), at('00:00'))).rejects.toThrow(Conflict);
    expect(await history()).toEqual([]);
  });
});

test('cancelling a run lets the next go, and only the right states can be cancelled, retried or dismissed', async () => {
  await put();
  Work.does = () => Promise.reject(new Snooze('P1D'));
  const [{ id }] = await advance('PT2H');
  Work.does = undefined;
  await expect(runs.retry(id)).rejects.toThrow(Conflict);
  await expect(runs.dismiss(id)).rejects.toThrow(Conflict);
  expect((await runs.cancel(id)).state).toBe('cancelled');
  await expect(runs.cancel(id)).rejects.toThrow(Conflict);
  expect(states(await runDue())).toEqual(['01:30 succeeded']);
});

test('the history pages in both orders', async () => {
  const { id } = await put();
  await advance('PT3H');
  for (const [order, expected] of [
    ['oldest', ['00:30', '01:30', '02:30']],
    ['newest', ['02:30', '01:30', '00:30']],
  ]) {
    const first = await runs.list({ scheduleId: id, order, limit: 2 });
    const second = await runs.list({ scheduleId: id, order, cursor: first.nextCursor });
    expect(times([...first.data, ...second.data])).toEqual(expected);
  }
});

describe('outstanding work', () => {
  test('is told by kind, before an instant, in this workspace', async () => {
    const once = (key, time) => put({ key, payload: key, timing: { kind: 'once', at: at(time) } });
    await once('done', '00:01');
    await once('failed', '00:02');
    await once('queued', '00:03');
    await schedules.pause((await once('paused', '00:04')).id);
    await once('running', '00:05');
    await once('undispatched', '00:06');
    await once('too late', '00:07');
    await t.engine.doors.workspace('other', (tx) =>
      t.engine.schedules.put(tx, Work, { owner, timing: cron('6 * * * *') }),
    );
    let seen;
    Work.does = async ({ payload }) => {
      if (payload === 'failed') fail();
      if (payload === 'queued') throw new Snooze('P1D');
      if (payload === 'running') seen = await schedules.outstanding({ before: at('00:07'), handlers: [Work], owner });
    };
    await advance('PT5M');
    expect(seen).toMatchObject({ total: 5, counts: { failed: 1, queued: 1, paused: 1, running: 1, undispatched: 1 } });
    expect(seen.items.map(({ kind }) => kind)).toEqual(['failed', 'queued', 'paused', 'running', 'undispatched']);
    expect((await schedules.outstanding({ before: at('00:07'), handlers: ['another'] })).total).toBe(0);
  });

  test('holds a failure until it is dismissed, and occurrences of an earlier timing', async () => {
    await put();
    Work.does = fail;
    const [failed] = await advance('PT1H');
    outage('PT1H');
    await put({ timing: cron('0 0 1 1 *') });
    const left = async () => times((await schedules.outstanding({ before: at('02:00') })).items);
    expect(await left()).toEqual(['00:30', '01:30']);
    await runs.dismiss(failed.id);
    expect(await left()).toEqual(['01:30']);
  });
});
