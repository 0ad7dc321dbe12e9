import { describe, expect, test } from '@jest/globals';
import { Conflict, NotFound } from 'tickwork/scheduling';
import { at, cron, fail, halfPast, owner, shareEngine, states, timeOf, times, Work } from './fixture.js';

const t = shareEngine();
const { put, schedules, runs, advance, runDue, outage, history } = t;
const results = (list) => list.map((run) => `${timeOf(run.dueAt)} ${run.result}`);

describe('a put', () => {
  test('commits and rolls back with its owner', async () => {
    const saving = t.tx(async (tx) => {
      await t.engine.schedules.put(tx, Work, { owner, timing: halfPast });
      throw new Error('The owner was refused');
    });
    await expect(saving).rejects.toThrow('The owner was refused');
    expect(await advance('PT1H')).toEqual([]);
    expect(await schedules.find(Work, { owner })).toBeNull();
  });

  test('is identified by workspace, owner, handler and key', async () => {
    const elsewhere = await t.engine.doors.workspace('other', (tx) =>
      t.engine.schedules.put(tx, Work, { owner, timing: halfPast }),
    );
    const own = [await put(), await put({ key: 'b' }), await put({ owner: { ...owner, id: '2' } }), await put()];
    expect(new Set([elsewhere, ...own].map(({ id }) => id)).size).toBe(4);
    expect(await schedules.find('work', { owner, key: 'b' })).toEqual(own[1]);
    await expect(schedules.create(Work, { owner, timing: halfPast })).rejects.toThrow(Conflict);
    for (const method of ['get', 'pause', 'resume', 'trigger', 'remove'])
      await expect(schedules[method](elsewhere.id)).rejects.toThrow(NotFound);
  });

  test.each([
    halfPast,
    { kind: 'once', at: at('00:30') },
    { kind: 'every', interval: 'P1W', start: '2027-03-01T00:30:00', endsAt: at('00:00', 90), except: ['2027-03-08'] },
    { kind: 'rrule', rule: 'rrule:freq=daily', start: '2027-03-01T01:30:00', timeZone: 'Europe/Berlin' },
  ])('of the same definition writes nothing: $kind', async (timing) => {
    const input = { timing, payload: { z: [1], a: at('09:00') }, backoff: { first: 'PT2S' }, limit: 9, jitter: 'PT1S' };
    const version = () => t.engine.sql('SELECT xmin::text FROM tickwork.schedules');
    const first = await put(input);
    const before = await version();
    outage('PT2H');
    expect(await put(input)).toEqual(first);
    expect(await version()).toEqual(before);
  });

  test('starts from now, from `from`, or at once for a past `once`', async () => {
    outage('PT2H');
    expect((await put()).nextRunAt).toEqual(at('02:30'));
    await put({ key: 'from', from: at('01:30') });
    const once = await put({ key: 'once', timing: { kind: 'once', at: at('00:10') } });
    expect(times(await runDue())).toEqual(['00:10', '01:30']);
    await put({ key: 'once', timing: { kind: 'once', at: at('00:10') } });
    expect(await runDue()).toEqual([]);
    expect(await schedules.get(once.id)).toMatchObject({ state: 'finished', nextRunAt: null });
  });

  test('in bulk creates and changes, answers in order, and is all or nothing', async () => {
    const inputs = Array.from({ length: 2100 }, (_, n) => ({ owner: { type: 'user', id: `${n}` }, timing: halfPast }));
    const old = await put({ ...inputs[7], payload: 'old' });
    await expect(schedules.putMany(Work, [inputs[0], { ...inputs[1], limit: 0 }])).rejects.toThrow('1.limit');
    await expect(schedules.putMany(Work, [inputs[0], inputs[0]])).rejects.toThrow('1.owner');
    expect((await schedules.list()).data).toEqual([old]);
    const saved = await schedules.putMany(Work, inputs);
    expect(saved.map((schedule) => schedule.owner)).toEqual(inputs.map((input) => input.owner));
    expect(await schedules.get(old.id)).toEqual({ ...saved[7], payload: null });
    expect(await schedules.putMany(Work, [])).toEqual([]);
  });
});

describe('a new timing', () => {
  test('leaves due occurrences their timing and payload, through several changes', async () => {
    await put({ payload: 'a' });
    outage('PT2H5M');
    await put({ timing: cron('15 * * * *'), payload: 'b' });
    outage('PT1H');
    expect((await put({ timing: cron('45 * * * *'), payload: 'c' })).nextRunAt).toEqual(at('00:30'));
    expect(results(await advance('PT1H'))).toEqual(['00:30 a', '01:30 a', '02:15 b', '03:45 c']);
  });

  test('runs an instant once that several timings share', async () => {
    await put({ catchUp: 'latest' });
    outage('PT30M');
    await put({ timing: cron('45 * * * *'), catchUp: 'latest' });
    await put({ timing: cron('*/30 * * * *'), catchUp: 'latest' });
    expect(states(await advance('PT30M'))).toEqual(['00:30 succeeded', '01:00 succeeded']);
  });

  test('starts no sooner than `from`', async () => {
    await put({ from: at('00:00', 5) });
    expect((await put({ from: at('00:00', 5), timing: cron('15 * * * *') })).nextRunAt).toEqual(at('00:15', 5));
  });

  test('revives a finished schedule', async () => {
    await put({ timing: { kind: 'once', at: at('00:10') } });
    await advance('PT1H');
    await put();
    expect(times(await advance('PT1H'))).toEqual(['01:30']);
  });
});

describe('a new zone', () => {
  const nine = (zone: string) => ({ timing: cron('0 9 * * *', zone) });
  const instants = (list) => list.map((run) => run.dueAt);

  test.each([
    ['west, after the run', 'Europe/Berlin', 'America/New_York', [at('08:00'), at('14:00', 1)]],
    ['east, after the run', 'Europe/Berlin', 'Asia/Tokyo', [at('08:00'), at('00:00', 1)]],
    ['west, before the run', 'America/New_York', 'America/Los_Angeles', [at('17:00'), at('17:00', 1)]],
    ['east, where its time is past', 'America/New_York', 'Europe/Berlin', [at('08:00'), at('08:00', 1)]],
  ])('gives one run a day: %s', async (_, from, to, expected) => {
    for (const pass of [advance, outage]) {
      await t.reset();
      await put(nine(from));
      await pass('PT10H');
      await put(nine(to));
      await advance('PT36H');
      expect(instants(await history())).toEqual(expected);
    }
  });

  test('loses no wall time that lies before the last run in the new zone', async () => {
    await put({ timing: cron('0 9,13 * * *', 'America/New_York') });
    await advance('PT14H30M');
    await put({ timing: cron('0 9,13 * * *', 'Europe/Berlin') });
    expect(instants(await advance('PT18H'))).toEqual([at('12:00'), at('08:00', 1)]);
  });

  test('and back again repeats nothing', async () => {
    await put(nine('America/New_York'));
    outage('PT10H');
    await put(nine('Europe/Berlin'));
    await put(nine('America/New_York'));
    expect(instants(await advance('PT36H'))).toEqual([at('08:00'), at('14:00', 1)]);
  });
});

describe('a new payload alone', () => {
  test('corrects failed, waiting and undispatched work, and leaves history', async () => {
    const { id } = await put({ payload: 'wrong' });
    await advance('PT1H');
    Work.does = fail;
    const [failed] = await advance('PT1H');
    Work.does = undefined;
    outage('PT1H');
    await schedules.trigger(id);
    await schedules.change(id, { payload: 'right' });
    await runs.retry(failed.id);
    await runDue();
    expect(results(await history())).toEqual(['00:30 wrong', '01:30 right', '02:30 right', '03:00 right']);
  });

  test.each([
    [true, 'right'],
    [false, 'wrong'],
  ])('reaches the retry of an attempt that is going (it fails: %s)', async (fails, payload) => {
    const { id } = await put({ payload: 'wrong' });
    Work.does = async ({ attempt }) => {
      if (attempt > 1) return;
      await schedules.change(id, { payload: 'nearly' });
      await schedules.change(id, { payload: 'right' });
      if (fails) throw new Error('Once more');
    };
    expect(await advance('PT1H')).toMatchObject([{ state: 'succeeded', payload, result: payload }]);
  });
});

test('a change keeps the fields that it does not name, and a put resets them', async () => {
  const { id } = await put({ payload: 1, catchUp: 'none', limit: 5, jitter: 'PT1S' });
  const changed = await schedules.change(id, { overlap: 'skip', limit: null });
  expect(changed).toMatchObject({ payload: 1, catchUp: 'none', overlap: 'skip', limit: null, jitter: 1000 });
  expect(await schedules.get(id)).toEqual(changed);
  expect(await put()).not.toHaveProperty('catchUp');
});

describe('removing', () => {
  test('cancels the runs that have not started, and keeps the history', async () => {
    const { id } = await put();
    await advance('PT1H');
    await schedules.trigger(id);
    await schedules.remove(id);
    expect(await advance('PT2H')).toEqual([]);
    expect(states(await history())).toEqual(['00:30 succeeded', '01:00 cancelled']);
  });

  test('and putting again at once runs', async () => {
    const once = { timing: { kind: 'once', at: at('00:00') } };
    await put(once);
    await runDue();
    await t.tx(async (tx) => {
      await t.engine.schedules.removeByOwner(tx, owner);
      await t.engine.schedules.put(tx, Work, { owner, ...once });
    });
    expect(states(await runDue())).toEqual(['00:00 succeeded']);
  });

  test('by owner takes one key, one handler or all, and nobody else’s', async () => {
    for (const key of [undefined, 'a', 'b']) await put({ key });
    const other = await put({ owner: { ...owner, id: '2' } });
    expect(await schedules.removeByOwner(owner, { handler: 'another' })).toBe(0);
    expect(await schedules.removeByOwner(owner, { handler: Work, key: 'a' })).toBe(1);
    expect(await schedules.removeByOwner(owner)).toBe(2);
    expect((await schedules.list()).data).toEqual([other]);
  });
});

describe('bad input names its field', () => {
  const cyclic = { self: {} };
  cyclic.self = cyclic;

  test.each([
    [{ catchup: 'all' }, /catchup.*catchUp/],
    [{ overlap: 'skipp' }, /overlap.*skip/],
    [{ owner: undefined }, /owner/],
    [{ owner: { type: 'thing', id: 1 } }, /owner\.id/],
    [{ key: 'a\0' }, /key/],
    [{ timing: undefined }, /timing/],
    [{ timing: cron('0 0 30 2 *') }, /timing.*never/],
    [{ timing: { ...halfPast, endsAt: '2020-01-01T00:00:00Z' } }, /timing.*never/],
    [{ payload: 'x'.repeat(70_000) }, /payload/],
    [{ payload: { text: '\ud800' } }, /payload/],
    [{ payload: { amount: 1n } }, /payload/],
    [{ payload: { amount: NaN } }, /payload/],
    [{ payload: () => 1 }, /payload/],
    [{ payload: cyclic }, /payload/],
    [{ limit: 1.5 }, /limit/],
    [{ jitter: 'soon' }, /jitter/],
    [{ attempts: 0 }, /attempts/],
    [{ backoff: { first: 'PT1M', max: 'PT1S' } }, /backoff\.max/],
    [{ from: 'yesterday' }, /from/],
  ])('put %#', async (input, message) => {
    await expect(put(input)).rejects.toMatchObject({ name: 'InvalidInput', message: expect.stringMatching(message) });
    expect((await schedules.list()).data).toEqual([]);
  });

  test.each([
    [/handler.*work/, () => schedules.put('wrok', { owner, timing: halfPast })],
    [/RunHandler/, () => schedules.put(class Plain {}, { owner, timing: halfPast })],
    [/schedules/, () => schedules.putMany(Work, { owner })],
    [/kye/, () => schedules.find(Work, { owner, kye: 'a' })],
    [/key/, () => schedules.removeByOwner(owner, { key: 7 })],
    [/owner\.type/, () => schedules.list({ owner: { id: '1' } })],
    [/owner\.id/, () => runs.list({ owner: { type: 'thing' } })],
    [/state/, () => runs.list({ state: 'done' })],
    [/handlers/, () => schedules.outstanding({ before: at('00:00'), handlers: 'work' })],
    [/owner/, async () => schedules.change((await put()).id, { owner })],
  ])('%s', async (message, call) => {
    await expect(call()).rejects.toMatchObject({ name: 'InvalidInput', message: expect.stringMatching(message) });
  });
});
