import { afterEach, describe, expect, test } from '@jest/globals';
import { RunHandler } from 'tickwork/scheduling';
import { startEngine } from '../support/engine.js';
import { cron, halfPast, owner, shareEngine, times } from './fixture.js';

const t = shareEngine();
const started = new Set();

function handler(name: string, options = {}) {
  @RunHandler(name, options)
  class Declared {
    handle() {}
  }
  return Declared;
}

async function deploy(providers, options = {}) {
  t.outage('PT1S');
  const worker = await startEngine({ providers, database: t.engine.database, now: t.engine.clock, ...options });
  started.add(worker);
  return worker;
}

const stored = (name: string) =>
  t.engine.doors.system(async (tx) => (await t.engine.schedules.list(tx, { handler: name })).data);
const expressions = async (name: string) => (await stored(name)).map(({ timing }) => timing.expression);
const hourlyAt = (name: string, minute: number) => handler(name, { schedule: { timing: cron(`${minute} * * * *`) } });

afterEach(async () => {
  for (const worker of started) await worker.stop();
  started.clear();
});

test('four workers that start together declare one schedule for the system', async () => {
  const workers = await Promise.all([1, 2, 3, 4].map(() => deploy([hourlyAt('system', 30)])));
  expect(await workers[0].driver.advance('PT1H')).toMatchObject([{ workspaceId: null, state: 'succeeded' }]);
});

test('each workspace gets one, whether it came before, after, or through a process without the handler', async () => {
  const before = await t.engine.newWorkspace();
  const worker = await deploy([handler('each', { schedule: { timing: halfPast, per: 'workspace' } })]);
  const after = await worker.newWorkspace();
  const unseen = await t.engine.newWorkspace();
  const ranIn = async () => (await worker.driver.advance('PT61M')).map((run) => run.workspaceId).sort();
  expect(await ranIn()).toEqual([before, after].sort());
  expect(await ranIn()).toEqual([before, after, unseen].sort());
});

test('in a rolling deploy the new version decides, and a rollback takes over once it is gone', async () => {
  await deploy([hourlyAt('rolling', 10)]);
  await deploy([hourlyAt('rolling', 20)]);
  const restartedOld = await deploy([hourlyAt('rolling', 10)]);
  await restartedOld.driver.runDue();
  expect(await expressions('rolling')).toEqual(['20 * * * *']);
  await restartedOld.driver.advance('PT1M');
  expect(await expressions('rolling')).toEqual(['10 * * * *']);
});

test('a deploy keeps an operator’s pause and what fell due', async () => {
  await deploy([hourlyAt('paused', 10)]);
  const [{ id }] = await stored('paused');
  await t.engine.doors.system((tx) => t.engine.schedules.pause(tx, id));
  t.outage('PT1H');
  const worker = await deploy([hourlyAt('paused', 20)]);
  expect(await worker.driver.advance('PT1H')).toEqual([]);
  await t.engine.doors.system((tx) => t.engine.schedules.resume(tx, id));
  expect(times(await worker.driver.runDue())).toEqual(['00:10', '01:20']);
});

test('a schedule goes when its handler stops declaring it or is retired, not when a worker lacks it', async () => {
  await deploy([hourlyAt('dropped', 10), hourlyAt('gone', 10)]);
  await deploy([handler('dropped')]);
  expect([await stored('dropped'), await stored('gone')]).toMatchObject([[], [{ state: 'active' }]]);
  await deploy([], { retired: ['gone'] });
  expect(await stored('gone')).toEqual([]);
});

test('a renamed handler keeps the schedules of its former name', async () => {
  await deploy([hourlyAt('former', 10)]);
  const own = await t.schedules.put(handler('former'), { owner, timing: halfPast });
  const Renamed = handler('renamed', { formerNames: ['former'], schedule: { timing: cron('10 * * * *') } });
  const worker = await deploy([Renamed]);
  expect(await t.tx((tx) => worker.schedules.put(tx, Renamed, { owner, timing: halfPast }))).toEqual(own);
  expect(times(await worker.driver.advance('PT1H'))).toEqual(['00:10', '00:30']);
});

describe('start-up stops', () => {
  test.each(
    [
      [/twice.*already taken/, [handler('twice'), handler('twice')]],
      [/old.*already taken/, [handler('old'), handler('new', { formerNames: ['old'] })]],
      [/typo.*atempts.*attempts/, [handler('typo', { atempts: 3 })]],
      [/text.*formerNames.*array/, [handler('text', { formerNames: 'old' })]],
      [/shape.*payload.*class/, [handler('shape', { payload: { id: 1 } })]],
      [/never.*schedule\.timing/, [handler('never', { schedule: { timing: cron('0 0 30 2 *') } })]],
      [/loose.*jitter/, [handler('loose', { schedule: { timing: halfPast, jitter: 'soon' } })]],
      [/retired.*alive/, [handler('alive')], { retired: ['alive'] }],
      [/retierd.*retired/, [], { retierd: [] }],
    ].map(([message, providers, options]) => ({ message, providers, options })),
  )('$message', async ({ message, providers, options }) => {
    await expect(deploy(providers, options)).rejects.toThrow(message);
  });
});
