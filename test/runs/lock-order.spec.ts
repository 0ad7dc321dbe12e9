import { expect, test } from '@jest/globals';
import { eventually } from '../support/http.js';
import { latch, stepped, worker } from './support.js';

test('a cancel that waits for a finishing run does not hold the schedule, which that run locks next', async () => {
  const [started, finish] = [latch<string>(), latch()];
  const Slow = stepped('slow', ({ id }) => (started.open(id), finish.opened));
  const { doors, runs, due, driver, sql } = await worker([Slow]);
  await due(Slow);
  const running = driver.runDue();
  const id = await started.opened;
  let cancelling;
  try {
    await doors.workspace('a', async (finishing) => {
      await finishing.query('SELECT FROM tickwork.runs FOR NO KEY UPDATE');
      cancelling = doors.workspace('a', (tx) => runs.cancel(tx, id));
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      await eventually(async () => (await sql(waiting)).length > 0);
      await finishing.query('SELECT FROM tickwork.schedules FOR NO KEY UPDATE NOWAIT');
    });
    expect(await cancelling).toMatchObject({ state: 'cancelled' });
  } finally {
    finish.open();
    await running;
  }
});
