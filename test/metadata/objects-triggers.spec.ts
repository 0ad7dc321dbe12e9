import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { Records } from 'tickwork/metadata';
import { Schedules } from 'tickwork/scheduling';
import { startBusiness } from './business.js';

const [TYPE, RECORDS] = ['/v1/objects/contract', '/v1/objects/contract/records'];
const RENEWAL = { name: 'renewal', field: 'on', before: 'P30D', at: '09:00', timeZone: 'Europe/Berlin', emit: 'due' };
let business, acme;
beforeAll(async () => void (business = await startBusiness('2027-01-01T12:00:00Z')));
beforeEach(async () => {
  acme = await business.workspace();
  await acme.create('/v1/objects', { name: 'contract', fields: [{ name: 'on', type: 'date' }] });
});
afterAll(() => business.stop());

const add = (on) => acme.create(RECORDS, { values: { on } });
const retype = async (change) =>
  (await acme.patch(TYPE, { version: (await acme.get(TYPE)).body.version, ...change })).body;
const fired = async () => (await acme.list('/v1/events?type=due')).map(({ data }) => data.dueAt);
const planned = async () =>
  (
    await acme.within((tx) => business.app.get(Schedules).list(tx, { handler: 'metadata.fire-trigger', limit: 1000 }))
  ).data
    .map(({ nextRunAt }) => nextRunAt.toISOString())
    .sort();

describe('date triggers', () => {
  it('saves, moves and removes a schedule with its record, across clock changes', async () => {
    await retype({ triggers: [{ ...RENEWAL, at: '02:30' }] });
    const path = `${RECORDS}/${(await add('2027-04-27')).id}`;
    expect(await planned()).toEqual(['2027-03-28T01:30:00.000Z']);
    await acme.patch(path, { version: 1, values: { on: '2027-11-30' } });
    expect(await planned()).toEqual(['2027-10-31T00:30:00.000Z']);
    await acme.delete(path);
    expect(await planned()).toEqual([]);
  });

  it.each([
    [{ before: 'P1D' }, '2027-03-27T11:00:00.000Z'],
    [{ before: 'PT24H' }, '2027-03-27T10:00:00.000Z'],
    [{ after: 'P1M', at: '09:00' }, '2027-04-28T07:00:00.000Z'],
  ])('times %j from a date-time', async (timing, instant) => {
    const trigger = { name: 'renewal', field: 'on', emit: 'due', timeZone: 'Europe/Berlin', ...timing };
    await retype({ fields: [{ name: 'on', type: 'date-time' }], triggers: [trigger] });
    await add('2027-03-28T12:00:00+02:00');
    expect(await planned()).toEqual([instant]);
  });

  it('runs the example in the manual', async () => {
    acme = await business.workspace();
    const [, script] = /```sh\n(.*?)```/s.exec(readFileSync('docs/objects.md', 'utf8'));
    await promisify(execFile)('bash', ['-ec', script], {
      env: { PATH: process.env.PATH, URL: acme.url, KEY: acme.key },
    });
    await business.driver.runDue();
    expect(await planned()).toEqual(['2031-05-02T07:00:00.000Z']);
  });

  it('fires for the past only when asked, and once for a date', async () => {
    const path = `${RECORDS}/${(await add('2027-01-10')).id}`;
    await retype({ triggers: [RENEWAL] });
    await business.driver.runDue();
    expect(await fired()).toEqual([]);
    await retype({ triggers: [{ ...RENEWAL, firePast: true }] });
    await business.driver.runDue();
    await acme.patch(path, { version: 1, values: { on: null } });
    await acme.patch(path, { version: 2, values: { on: '2027-01-10' } });
    await business.driver.runDue();
    expect(await fired()).toEqual(['2026-12-11T08:00:00.000Z']);
  });

  it('fires what fell due before a late rollout, and not what a changed trigger replaced', async () => {
    await retype({ triggers: [RENEWAL] });
    await add('2027-02-01');
    await retype({ triggers: [{ ...RENEWAL, at: '10:00' }] });
    await business.returnAt('2027-01-03T00:00:00Z');
    expect(await fired()).toEqual(['2027-01-02T09:00:00.000Z']);
  });

  it('goes on from its last run, follows a change that it waited for, and removes what it made', async () => {
    const first = await add('2027-06-01');
    await business.sql(
      `INSERT INTO metadata.records SELECT workspace_id, type_id, overlay(gen_random_uuid()::text PLACING 'f' FROM 1)::uuid,
         1, 1, created_at, updated_at, data, scheduled FROM metadata.records, generate_series(1, 299) WHERE id = $1`,
      [first.id],
    );
    const { rollout } = await retype({ triggers: [RENEWAL] });
    expect(rollout).toMatchObject({ state: 'running', done: 0, total: 300 });
    const change = { version: 1, values: { on: '2027-07-01' } };
    const commit = await acme.uncommitted((tx) => business.app.get(Records).change(tx, 'contract', first.id, change));
    const running = business.driver.runDue();
    await business.someoneWaitsForALock();
    // Uses up the first run's time, so that it stops after one page.
    await business.sql('SELECT pg_sleep(0.5)');
    await commit();
    const progress = (await running)
      .filter((run) => run.scheduleId === rollout.scheduleId)
      .map(({ result }) => result.done);
    expect(progress).toEqual([250, 300]);
    expect(await planned()).toEqual([...Array(299).fill('2027-05-02T07:00:00.000Z'), '2027-06-01T07:00:00.000Z']);

    await retype({ removeTriggers: ['renewal'] });
    await business.driver.runDue();
    expect([await planned(), (await acme.get(TYPE)).body.rollout.state]).toEqual([[], 'finished']);
  });
});
