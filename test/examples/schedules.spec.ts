import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { EntityManager } from 'typeorm';
import { previewTiming, RunHandler, type Run } from 'tickwork/scheduling';
import { startEngine, type Engine } from '../support/engine.js';
import { RemindHandler } from './contracts.js';
import { TABLES } from './tables.js';

@RunHandler('reminders.tidy', { schedule: { timing: { kind: 'cron', expression: '0 3 * * *' }, per: 'workspace' } })
class TidyReminders {
  async handle({ tx, dueAt }: Run): Promise<void> {
    await tx.query(`DELETE FROM reminders WHERE due_at < $1::timestamptz - interval '1 year'`, [dueAt]);
  }
}

let engine: Engine;
beforeEach(async () => {
  engine = await startEngine({ now: '2027-03-01T00:00:00Z', providers: [RemindHandler, TidyReminders] });
  await engine.sql(TABLES);
});
afterEach(() => engine.stop());

const inAcme = <Result>(work: (tx: EntityManager) => Promise<Result>) => engine.doors.workspace('acme', work);

function put() {
  const { schedules } = engine;
  return inAcme(async (tx) => {
    const schedule = await schedules.put(tx, RemindHandler, {
      owner: { type: 'contract', id: 'c-1' },
      key: 'weekdays',
      timing: { kind: 'cron', expression: '0 9 * * MON-FRI', timeZone: 'Europe/Berlin', except: ['2027-03-02'] },
      payload: { contractId: 'c-1' },
      limit: 3,
      jitter: 'PT10M',
      catchUp: 'latest',
    });
    return schedule;
  });
}

test('a put with a limit, a holiday and jitter', async () => {
  await put();
  const runs = await engine.driver.advance('P1W');
  expect(runs.map(({ dueAt }) => dueAt.getUTCDate())).toEqual([1, 3, 4]);
  expect(new Set(runs.map(({ dueAt, startedAt }) => Number(startedAt) - Number(dueAt))).size).toBe(1);
});

test('steering a schedule', async () => {
  const { schedules, driver } = engine;
  const schedule = await put();
  await inAcme(async (tx) => {
    await schedules.change(tx, schedule.id, { timing: { kind: 'cron', expression: '0 10 * * *' }, limit: null });
    await schedules.pause(tx, schedule.id, 'The contract is in dispute');
    await schedules.resume(tx, schedule.id);
    await schedules.trigger(tx, schedule.id);
    await schedules.backfill(tx, schedule.id, { from: '2027-02-26T00:00:00Z', to: '2027-03-01T00:00:00Z' });

    const { counts, items } = await schedules.outstanding(tx, {
      before: '2027-04-01T00:00:00Z',
      handlers: [RemindHandler],
    });
    expect(counts).toEqual({ undispatched: 1, paused: 0, queued: 4, running: 0, failed: 0 });
    expect(items[0]).toMatchObject({ kind: 'queued', owner: { type: 'contract', id: 'c-1' } });
  });
  expect((await driver.runDue()).map(({ origin }) => origin)).toEqual(['backfill', 'backfill', 'backfill', 'trigger']);

  await inAcme(async (tx) => {
    await schedules.removeByOwner(tx, { type: 'contract', id: 'c-1' });
  });
  expect(await driver.advance('P1W')).toEqual([]);
});

test('a declared schedule runs in each workspace', async () => {
  const workspaces = [await engine.newWorkspace(), await engine.newWorkspace()];
  const runs = await engine.driver.advance('P1D');
  expect(runs.map(({ workspaceId, state }) => [workspaceId, state]).sort()).toEqual(
    workspaces.sort().map((id) => [id, 'succeeded']),
  );
});

test('an outage', async () => {
  const { driver } = engine;
  await put();
  driver.clock.advance('P5D'); // No worker runs for five days,
  const runs = await driver.runDue(); // and then one comes back.
  expect(runs.map((run) => run.state)).toEqual(['skipped', 'skipped', 'skipped', 'succeeded']);
});

test('a preview', () => {
  const { occurrences, description } = previewTiming({
    timing: { kind: 'cron', expression: '0 9 * * MON-FRI', timeZone: 'Europe/Berlin', except: ['2027-12-24'] },
    after: '2027-12-23T00:00:00Z',
    count: 2,
  });
  expect(occurrences).toEqual([new Date('2027-12-23T08:00:00Z'), new Date('2027-12-27T08:00:00Z')]);
  expect(description).toBe('At 09:00, Monday through Friday, except on 24 December 2027 (Europe/Berlin)');
});
