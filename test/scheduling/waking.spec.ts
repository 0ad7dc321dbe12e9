import { expect, test } from '@jest/globals';
import { Sweep } from 'tickwork/scheduling';
import { LATEST_INSTANT } from '#foundation';
import { liveWorker, transactional, worker } from '../runs/support.js';
import { START } from '../support/engine.js';
import { eventually } from '../support/http.js';

const Work = transactional('work', () => undefined);

test('work that commits long after it fell due is found, though the dispatcher has moved on', async () => {
  const { doors, schedules, clock, due, seen } = await liveWorker([Work]);
  const timing = { kind: 'once', at: START } as const;
  let both;
  await doors.workspace('slow', async (tx) => {
    await schedules.put(tx, 'work', { owner: { type: 'thing', id: '1' }, timing });
    clock.advance('PT5M');
    both = seen('work', 'succeeded', 2);
    await Promise.all([seen('work', 'succeeded'), due(Work)]);
  });
  await both;
  expect(await doors.workspace('slow', (tx) => tx.query('SELECT stage FROM tickwork.runs'))).toEqual([
    { stage: 'succeeded' },
  ]);
});

test('a sweep starts at its instant, without waiting for a tick', async () => {
  class Nothing {
    name = 'nothing';
    applyBatch = async () => ({ changed: 0, next: null });
  }
  @Sweep('punctual', { timing: { kind: 'cron', expression: '30 0 0 * * *' }, passes: [Nothing] })
  class Punctual {}
  const { clock, sql } = await liveWorker([Nothing, Punctual], { tick: 60_000 });
  const ran = () => sql(`SELECT FROM tickwork.runs WHERE handler = 'sweep:punctual' AND stage = 'succeeded'`);
  await eventually(async () => (clock.advance(2000), (await ran()).length > 0), 10_000);
});

test('jitter at the end of the calendar stops neither the save nor the claim that another workspace shares', async () => {
  const { doors, schedules, driver, due } = await worker([Work]);
  const input = { owner: { type: 'thing', id: '1' }, timing: { kind: 'once', at: new Date(LATEST_INSTANT) } } as const;
  for (const jitter of ['P7D', 'P6D'])
    await doors.workspace('far', (tx) => schedules.put(tx, 'work', { ...input, jitter }));
  await due(Work);
  expect(await driver.runDue()).toMatchObject([{ workspaceId: 'a', state: 'succeeded' }]);
});
