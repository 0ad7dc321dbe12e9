import { describe, expect, it } from '@jest/globals';
import { rows } from '#foundation';
import { FinalFailure, RunHandler, Schedules } from 'tickwork/scheduling';
import { pass, START, useShop } from './shop.js';

const shop = useShop();
const HISTORY = 'tickwork.history';

@RunHandler('daily')
class Daily {
  async perform({ step, dueAt }) {
    await step('one', () => 1);
    if (dueAt.getUTCDate() === 3) throw new FinalFailure('No');
  }
}

async function withDailySchedule() {
  const worker = await shop.worker([Daily], { engine: { historyRetention: 'P5D' } });
  const schedules = worker.app.get(Schedules);
  const timing = { kind: 'cron', expression: '0 0 * * *' };
  const { id } = await worker.doors.workspace('a', (tx) =>
    schedules.put(tx, Daily, { owner: { type: 't', id: '1' }, timing }),
  );
  return { worker, schedules, id };
}

const days = async () =>
  (await shop.sql(`SELECT due_at FROM tickwork.runs WHERE handler = 'daily' ORDER BY 1`)).map((run) =>
    run.due_at.getUTCDate(),
  );

describe('the history sweep', () => {
  it('removes closed runs and their steps by itself, keeps outstanding ones, and lets none run again', async () => {
    const { worker, schedules, id } = await withDailySchedule();
    await worker.driver.advance('P9D');
    expect(await days()).toEqual([3, 6, 7, 8, 9, 10]);
    expect(await shop.sql('SELECT run_id FROM tickwork.steps')).toHaveLength(6);
    const range = { from: new Date(START), to: shop.clock.now() };
    await expect(worker.doors.workspace('a', (tx) => schedules.backfill(tx, id, range))).rejects.toThrow(
      /history through 2027-03-05T00:00:00.000Z has been removed/,
    );
  });

  it('counts from when a run closed, and leaves no mark for a triggered run', async () => {
    const { worker, schedules, id } = await withDailySchedule();
    await worker.doors.workspace('a', (tx) => schedules.trigger(tx, id));
    await worker.driver.runDue();
    shop.clock.advance('P7D');
    await worker.driver.runDue();
    await worker.run(HISTORY);
    expect(await days()).toEqual([2, 3, 4, 5, 6, 7, 8]);
    expect(await shop.sql('SELECT pruned_through FROM tickwork.schedules WHERE id = $1', [id])).toEqual([
      { pruned_through: null },
    ]);
  });

  it('does not wait for a locked schedule, and removes its runs the next time', async () => {
    const { worker, id } = await withDailySchedule();
    await worker.driver.advance('P1D');
    await worker.doors.system(async (tx) => {
      await rows(tx, 'SELECT FROM tickwork.schedules WHERE id = $1 FOR NO KEY UPDATE', [id]);
      shop.clock.advance('P6D');
      expect((await worker.run(HISTORY)).state).toBe('succeeded');
      expect(await days()).toEqual([2]);
    });
    await worker.driver.runDue();
    await worker.run(HISTORY);
    expect(await days()).not.toContain(2);
  });

  it('catches up in one run, past more outstanding runs than a batch holds', async () => {
    const worker = await shop.worker();
    await shop.sql(`
      INSERT INTO tickwork.runs (id, schedule_id, due_at, stage, queued_at, closed_at, workspace_id, handler, owner_type, owner_id, origin)
      SELECT lpad(to_hex(n), 32, '0')::uuid, gen_random_uuid(), 'epoch', 'failed', 'epoch',
        CASE WHEN n > 6000 THEN 'epoch'::timestamptz END, 'a', 'daily', 't', '1', 'timing'
      FROM generate_series(1, 18000) n;
      INSERT INTO tickwork.steps (workspace_id, run_id, name, position) SELECT 'a', id, 'one', 0 FROM tickwork.runs`);
    expect((await worker.sweeps.dryRun(HISTORY)).passes[0]).toMatchObject({ moreLeft: true, error: null });
    expect((await worker.run(HISTORY)).passes[0]).toMatchObject({ changed: 12_000, moreLeft: false });
    expect(await days()).toHaveLength(6000);
    expect(await shop.sql('SELECT count(*)::integer FROM tickwork.steps')).toEqual([{ count: 6000 }]);
  });

  it('keeps a quarantine for as long as its pass exists, and no longer', async () => {
    await shop.stock({ a: 1 });
    const old = await shop.byHand([
      pass({ apply: () => Promise.reject(new Error('No')), options: { attempts: 1 } }),
      pass({ name: 'broken', discover: () => Promise.reject(new Error('No')) }),
    ]);
    const causes = async () => (await shop.causes()).filter(({ subject }) => subject.startsWith('shop/'));
    await old.run();
    const current = await shop.byHand([pass({ name: 'successor' })]);
    await current.run(HISTORY);
    shop.clock.advance('P31D');
    await old.run(HISTORY);
    expect(await causes()).toHaveLength(2);
    await current.run(HISTORY);
    expect(await causes()).toEqual([]);
    expect(await shop.sql('SELECT * FROM tickwork.set_aside_records')).toEqual([]);
  });
});
