import { describe, expect, test } from '@jest/globals';
import { Dispatcher } from '../../libs/scheduling/src/dispatch/dispatcher.js';
import { MemoryTransport } from '../../libs/scheduling/src/testing/memory-transport.js';
import { startEngine } from '../support/engine.js';
import { at, cron, halfPast, owner, shareEngine, signal, states, times, Work } from './fixture.js';

const t = shareEngine();
const { put, schedules, runs, advance, runDue, outage, history } = t;
const round = () => t.engine.app.get(Dispatcher).round();
const takeMessages = () => t.engine.app.get(MemoryTransport).takeAll();
const many = (count: number, more = {}) =>
  Array.from({ length: count }, (_, n) => ({ owner: { type: 'user', id: `${n}` }, timing: halfPast, ...more }));
const putIn = (workspace: string, inputs) =>
  t.engine.doors.workspace(workspace, (tx) => t.engine.schedules.putMany(tx, Work, inputs));

async function withOtherWorker(work) {
  const other = await startEngine({ providers: [Work], database: t.engine.database, now: t.engine.clock });
  await t.engine.sql(`DELETE FROM tickwork.schedules WHERE handler <> 'work'`);
  await work(other).finally(other.stop);
}

describe('one run per occurrence', () => {
  test('holds even if a schedule is wound back', async () => {
    await put();
    await advance('PT2H');
    await t.engine.sql('UPDATE tickwork.schedules SET next_run_at = $1, wake_at = $1', [at('00:30')]);
    expect(times(await advance('PT1H'))).toEqual(['02:30']);
    expect(await t.engine.effects()).toHaveLength(3);
  });

  test('a claim that cannot make its run does not advance the schedule', async () => {
    const { id } = await put();
    await t.engine.sql('ALTER TABLE tickwork.runs ADD CONSTRAINT refuse CHECK (false) NOT VALID');
    outage('PT1H');
    await expect(round()).rejects.toThrow('refuse');
    await t.engine.sql('ALTER TABLE tickwork.runs DROP CONSTRAINT refuse');
    expect((await schedules.get(id)).nextRunAt).toEqual(at('00:30'));
    expect(times(await runDue())).toEqual(['00:30']);
  });

  test('a restart every day never moves a weekly occurrence', async () => {
    await put({ timing: cron('0 9 * * FRI') });
    for (let day = 0; day < 5; day++) {
      await withOtherWorker(async (other) => {
        await put({ timing: cron('0 9 * * FRI') });
        await other.driver.advance('P1D');
      });
    }
    expect(await history()).toMatchObject([{ dueAt: at('09:00', 4), startedAt: at('09:00', 4) }]);
  });

  test('holds while puts, pauses and removes race two workers', async () => {
    const saved = await schedules.putMany(Work, many(12));
    outage('PT8H');
    await withOtherWorker(async (other) => {
      let meddling = true;
      const work = async ({ driver }) => {
        while (meddling) await driver.runDue();
      };
      const meddle = async ({ id, owner }, n: number) => {
        for (let turn = 0; turn < 4; turn++) {
          await schedules.pause(id);
          await put({ owner, payload: turn, timing: cron(`${10 + turn} * * * *`) });
          await schedules.resume(id);
        }
        if (n < 4) await schedules.remove(id);
      };
      const meddled = Promise.all(saved.map(meddle)).finally(() => (meddling = false));
      await Promise.all([work(t.engine), work(other), meddled]);
    });
    await advance('PT1M');
    const [all, effects] = [await history(), await t.engine.effects()];
    const expected = [0, 1, 2, 3, 4, 5, 6, 7].map((hour) => at(`0${hour}:30`));
    for (const [n, { id }] of saved.entries()) {
      const own = all.filter((run) => run.scheduleId === id && run.state !== 'cancelled');
      const done = effects.filter(({ run_id }) => own.some((run) => run.id === run_id)).map(({ due_at }) => due_at);
      expect(done).toEqual(expected.slice(0, n < 4 ? own.length : undefined));
    }
  });

  test('concurrent puts of the same schedules, in any order, make each once', async () => {
    const inputs = many(50);
    await Promise.all(
      [inputs, inputs.toReversed(), inputs, inputs.toReversed()].map((list) => schedules.putMany(Work, list)),
    );
    expect(await advance('PT1H')).toHaveLength(50);
  });
});

describe('a run that is already published', () => {
  test.each([
    ['pause', '00:30 queued'],
    ['remove', '00:30 cancelled'],
  ])('does not start after a %s', async (action, expected) => {
    const { id } = await put();
    outage('PT1H');
    await round();
    await schedules[action](id);
    await advance('PT1H');
    expect(states(await history())).toEqual([expected]);
  });

  test('is published again if its message is lost', async () => {
    await put();
    outage('PT1H');
    await round();
    takeMessages();
    expect(states(await advance('PT1M'))).toEqual(['00:30 succeeded']);
  });

  test('is skipped if it expires in the queue', async () => {
    await put({ expiresAfter: 'PT5S' });
    outage('PT30M');
    await round();
    outage('PT6S');
    expect(states(await runDue())).toEqual(['00:30 skipped']);
  });

  test('can be cancelled while it runs, and then commits nothing', async () => {
    await put();
    Work.does = ({ id }) => runs.cancel(id);
    await advance('PT1H');
    expect(states(await history())).toEqual(['00:30 cancelled']);
    expect(await t.engine.effects()).toEqual([]);
  });
});

test('a locked schedule holds up neither the others nor the next wake-up', async () => {
  const { id } = await put();
  await put({ key: 'free' });
  await put({ key: 'soon', timing: { kind: 'once', at: at('00:30:01') } });
  outage('PT30M');
  const [locked, release] = [signal(), signal()];
  const holder = t.tx(async (tx) => {
    await t.engine.schedules.change(tx, id, { payload: 'slowly' });
    locked.give();
    await release.given;
  });
  await locked.given;
  try {
    expect(await round()).toEqual(at('00:30:01'));
    expect(await runDue()).toHaveLength(1);
  } finally {
    release.give();
    await holder;
  }
  expect(await runDue()).toMatchObject([{ scheduleId: id, result: 'slowly' }]);
});

describe('one clock', () => {
  test.each(['2001-01-01T00:00:00Z', '2090-01-01T00:00:00Z'])('decides all, at %s', async (now) => {
    t.engine.clock.set(now);
    const dueAt = t.engine.clock.plus('PT30M');
    expect(await put()).toMatchObject({ createdAt: new Date(now), nextRunAt: dueAt });
    expect(await advance(30 * 60_000 - 1)).toEqual([]);
    expect(await advance(1)).toMatchObject([{ dueAt, startedAt: dueAt, finishedAt: dueAt }]);
  });

  test('repeats nothing when it goes back', async () => {
    await put();
    await advance('PT2H');
    t.engine.clock.set(at('00:00'));
    await put({ timing: cron('30 */1 * * *', 'Etc/GMT-1') });
    expect(times(await advance('PT3H'))).toEqual(['02:30']);
  });
});

describe('fair turns', () => {
  const workspacesOf = (messages) => messages.flatMap((message) => message.runs.map(([workspace]) => workspace));

  test('one run passes an older backlog that fills the queue', async () => {
    await putIn('big', many(6000));
    await putIn('small', [{ owner, timing: cron('45 * * * *') }]);
    await putIn('middling', many(50, { timing: cron('45 * * * *') }));
    outage('PT30M');
    await round();
    outage('PT15M');
    await round();
    expect(workspacesOf(takeMessages())[0]).toBe('small');
    await round();
    // At worst it comes after one pick, of ten messages, of the backlog's republished runs.
    expect(workspacesOf(takeMessages()).slice(0, 11)).toContain('middling');
  });

  test('one round reaches every workspace, past a page of them', async () => {
    await put();
    await t.engine.sql(`
      INSERT INTO tickwork.schedules
      SELECT copy.* FROM tickwork.schedules s, generate_series(1, 2200) n,
        jsonb_populate_record(s, jsonb_build_object('id', gen_random_uuid(), 'workspace_id', 'w' || n)) copy`);
    outage('PT30M');
    await round();
    expect(new Set(workspacesOf(takeMessages())).size).toBe(2201);
  });
});
