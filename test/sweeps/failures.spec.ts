import { describe, expect, it } from '@jest/globals';
import { rows } from '#foundation';
import { discover, finish, never, pass, useShop } from './shop.js';

const shop = useShop();

/** Writes first, so a failure has something to roll back. */
const failingOn = (isBad) => async (batch) => {
  const changed = await finish(batch);
  if (batch.ids.some((id) => isBad(Number(id)))) throw new Error('It is broken');
  return changed;
};

describe('a failing record', () => {
  it('is found among the healthy, backs off, is quarantined with a notice, and can be released', async () => {
    await shop.stock({ a: 20, b: 1 });
    let bad = 7;
    const worker = await shop.byHand([pass({ apply: failingOn((id) => id === bad) })]);
    const first = await worker.run();
    expect(first.state).toBe('succeeded');
    expect(first.passes[0]).toMatchObject({ found: 21, changed: 20, failed: 1, recordError: 'It is broken' });
    expect(await shop.done(0)).toEqual([7]);

    const triedAt = [];
    for (let minute = 1; minute <= 40; minute++) {
      if (minute === 15) expect(await shop.causes()).toEqual([]);
      shop.clock.advance('PT1M');
      if ((await worker.run()).passes[0].failed) triedAt.push(minute);
    }
    expect(triedAt).toEqual([1, 3, 7, 15]);
    expect(await shop.causes()).toEqual([
      { kind: 'record-quarantined', subject: 'shop/finish', workspace_id: 'a', ref: '7' },
    ]);
    const { data } = await worker.call('quarantined', 'shop');
    expect(data).toMatchObject([
      { sweep: 'shop', pass: 'finish', workspaceId: 'a', recordId: '7', failures: 5, error: 'It is broken' },
    ]);

    bad = 0;
    expect(await worker.call('release', 'shop', { workspaceId: 'b' })).toBe(0);
    expect(await worker.call('release', 'shop', { id: data[0].id })).toBe(1);
    expect(await shop.causes()).toEqual([]);
    await worker.run();
    expect(await shop.done()).toHaveLength(21);
  });

  it('has its failures forgotten by a success', async () => {
    await shop.stock({ a: 1 });
    const outcomes = ['fail', 'pass', 'fail'];
    const apply = async () => (outcomes.shift() === 'fail' ? Promise.reject(new Error('No')) : 0);
    const worker = await shop.byHand([pass({ apply, options: { attempts: 2 } })]);
    for (let n = 0; n < 3; n++) await worker.run().then(() => shop.clock.advance('PT1M'));
    expect(outcomes).toEqual([]);
    expect(await shop.causes()).toEqual([]);
  });

  it('leaves quarantine, and its notice, once something else has mended it', async () => {
    await shop.stock({ a: 2 });
    const worker = await shop.byHand([pass({ apply: failingOn(() => true), options: { attempts: 1 } })]);
    await worker.run();
    const page = await worker.call('quarantined', 'shop', { limit: 1 });
    const rest = await worker.call('quarantined', 'shop', { cursor: page.nextCursor });
    expect([...page.data, ...rest.data].map(({ recordId }) => recordId).sort()).toEqual(['1', '2']);
    await shop.sql('DELETE FROM items WHERE id = 1');
    await worker.run();
    expect(await shop.causes()).toMatchObject([{ ref: '2' }]);
    expect((await worker.call('quarantined', 'shop')).data).toMatchObject([{ recordId: '2' }]);
  });

  it('never fills the window, however many there are', async () => {
    await shop.stock({ a: 210, b: 5 });
    const worker = await shop.byHand([pass({ apply: failingOn((id) => id <= 200), options: { pageSize: 20 } })]);
    expect((await worker.run()).passes[0]).toMatchObject({ found: 215, changed: 15, failed: 200, error: null });
    expect((await worker.run()).passes[0]).toMatchObject({ found: 0 });
  });

  it('is found when it breaks only at the commit, or in prepare', async () => {
    await shop.stock({ a: 6 });
    await shop.sql(
      `ALTER TABLE items ADD UNIQUE (secret) DEFERRABLE INITIALLY DEFERRED; UPDATE items SET secret = '2' WHERE id = 1`,
    );
    const prepare = async ({ ids }) => (ids.includes('5') ? Promise.reject(new Error('No')) : undefined);
    const apply = async (batch) => (
      await rows(batch.tx, 'UPDATE items SET secret = id WHERE id = ANY ($1) AND id > 1', [batch.ids]),
      finish(batch)
    );
    expect((await (await shop.byHand([pass({ prepare, apply })])).run()).passes[0]).toMatchObject({
      changed: 4,
      failed: 2,
    });
    expect(await shop.done(0)).toEqual([2, 5]);
  });

  it('is blamed for a write in a read, which is no fault of the database', async () => {
    await shop.stock({ a: 3 });
    const prepare = async ({ ids, read }) => ids.includes('2') && read((tx) => rows(tx, 'DELETE FROM items'));
    expect((await (await shop.byHand([pass({ prepare })])).run()).passes[0]).toMatchObject({
      changed: 2,
      failed: 1,
      recordError: expect.stringMatching(/A read cannot write/),
    });
  });

  it('that hangs is timed out, even past the budget, and its tx is dead', async () => {
    await shop.stock({ a: 4 });
    const hung = [];
    const apply = async (batch) => {
      const changed = await finish(batch);
      if (!batch.ids.includes('1')) return changed;
      hung.push(batch);
      shop.clock.advance(1000);
      return never();
    };
    const worker = await shop.byHand([pass({ apply, options: { timeout: 1000, budget: 500 } })]);
    expect((await worker.run()).passes[0]).toMatchObject({
      failed: 1,
      recordError: 'apply did not finish within 1000 ms',
    });
    await worker.run();
    expect(await shop.done()).toEqual([2, 3, 4]);
    expect(hung.map(({ signal }) => signal.aborted)).toEqual([true, true]);
    await expect(finish(hung[0])).rejects.toThrow(/transaction is over/);
  });

  it('is only deferred while someone else has it locked', async () => {
    await shop.stock({ a: 8 });
    const apply = async (batch) => (await rows(batch.tx, 'SET LOCAL lock_timeout = 20'), finish(batch));
    const worker = await shop.byHand([pass({ apply, options: { attempts: 1 } })]);
    await worker.doors.workspace('a', async (tx) => {
      await rows(tx, 'SELECT FROM items WHERE id = 3 FOR UPDATE');
      expect((await worker.run()).passes[0]).toMatchObject({ changed: 7, failed: 0, deferred: 1, error: null });
    });
    await worker.run();
    expect(await shop.done()).toHaveLength(8);
  });
});

describe('a failing pass', () => {
  it.each([
    ['throws', () => Promise.reject(new Error('It is broken')), 'It is broken'],
    ['hangs', () => (shop.clock.advance(10_000), never()), 'discover did not finish within 10000 ms'],
    ['returns no query', () => 'SELECT 1', 'discover must return { sql, parameters }'],
  ])('that %s is reported, the next one runs, and the notice ends with it', async (_, broken, error) => {
    await shop.stock({ a: 1 });
    const first = pass({ name: 'first', discover: broken });
    const worker = await shop.byHand([first, pass()]);
    const run = await worker.run();
    expect(run).toMatchObject({
      state: 'failed',
      reason: `first: ${error}`,
      passes: [{ error }, { changed: 1, error: null }],
    });
    expect(await shop.causes()).toEqual([{ kind: 'pass-failed', subject: 'shop/first', workspace_id: '', ref: '' }]);
    first.discover = discover;
    expect((await worker.run()).state).toBe('succeeded');
    expect(await shop.causes()).toEqual([]);
  });

  it('is reported when every record fails, and stays so while they back off', async () => {
    await shop.stock({ a: 6, b: 6 });
    const broken = pass({ apply: async () => undefined });
    const worker = await shop.byHand([broken]);
    expect((await worker.run()).passes[0].error).toMatch(/12 failed: apply must answer how many/);
    await worker.run();
    expect(await shop.causes()).toMatchObject([{ kind: 'pass-failed' }]);
    broken.apply = finish;
    shop.clock.advance('PT1M');
    await worker.run();
    expect(await shop.causes()).toEqual([]);
  });

  it('is not one whose database failed: nothing counts, and the run is tried again', async () => {
    await shop.stock({ a: 1 });
    let isFull = true;
    const apply = async (batch) => {
      const fill = `DO $$ BEGIN RAISE EXCEPTION 'No space' USING ERRCODE = 'disk_full'; END $$`;
      if (isFull) await rows(batch.tx, fill).catch(() => Promise.reject(new Error('Wrapped')));
      return finish(batch);
    };
    let laterRuns = 0;
    const later = { name: 'later', applyBatch: async () => (laterRuns++, { changed: 0, next: null }) };
    const worker = await shop.byHand([pass({ apply, options: { attempts: 1 } }), later]);
    expect((await worker.run()).state).toBe('queued');
    expect(laterRuns).toBe(1);
    expect(await shop.causes()).toEqual([]);
    isFull = false;
    expect(await worker.driver.advance('PT1M')).toMatchObject([{ state: 'succeeded' }]);
    expect(await shop.done()).toEqual([1]);
  });
});
