import { expect, test } from '@jest/globals';
import { RunEvents, RunHandler, type Run } from 'tickwork/scheduling';
import { effect, startEngine, startLiveEngine } from '../support/engine.js';

@RunHandler('write')
class Write {
  async handle(run: Run) {
    await effect(run.tx, run);
    return { wrote: 1 };
  }
}

const hourly = { owner: { type: 'thing', id: '1' }, timing: { kind: 'cron', expression: '30 * * * *' } } as const;

test('the driver runs each occurrence once, in order', async () => {
  const { doors, schedules, driver, effects, stop } = await startEngine({ providers: [Write] });
  try {
    await doors.workspace('a', (tx) => schedules.put(tx, Write, hourly));
    const runs = await driver.advance('PT3H');
    expect(runs.map((run) => [run.dueAt.getUTCHours(), run.state, run.result])).toEqual(
      [0, 1, 2].map((hour) => [hour, 'succeeded', { wrote: 1 }]),
    );
    expect(await effects()).toMatchObject(runs.map(({ id }) => ({ run_id: id, workspace_id: 'a' })));
  } finally {
    await stop();
  }
});

test('a live worker catches up through BullMQ', async () => {
  const { app, doors, schedules, clock, effects, stop } = await startLiveEngine({ providers: [Write] });
  try {
    await doors.workspace('a', (tx) => schedules.put(tx, Write, hourly));
    let left = 3;
    const done = new Promise<void>((resolve) =>
      app.get(RunEvents).subscribe(({ handler }) => handler === 'write' && --left === 0 && resolve()),
    );
    clock.advance('PT3H');
    await done;
    expect((await effects()).map(({ due_at }) => due_at.getUTCHours())).toEqual([0, 1, 2]);
  } finally {
    await stop();
  }
});
