import { describe, expect, it } from '@jest/globals';
import { rows } from '#foundation';
import { finish, pass, useShop } from './shop.js';

const shop = useShop();

describe('a pass', () => {
  it('finds what is due across workspaces, and can write only within each', async () => {
    await shop.stock({ a: 2, b: 1, c: 1 });
    await shop.sql(`UPDATE items SET due_at = '2028-01-01Z' WHERE id = 4`);
    const visible = {};
    const apply = async (batch) => {
      visible[batch.workspaceId] = await rows(batch.tx, 'SELECT DISTINCT workspace_id FROM items');
      return finish({ ...batch, ids: [1, 2, 3, 4] });
    };
    const run = await (await shop.byHand([pass({ apply })])).run();
    expect(visible).toEqual({ a: [{ workspace_id: 'a' }], b: [{ workspace_id: 'b' }] });
    expect(await shop.done()).toEqual([1, 2, 3]);
    expect(run.state).toBe('succeeded');
    expect(run.passes).toEqual([
      {
        name: 'finish',
        found: 3,
        changed: 3,
        failed: 0,
        deferred: 0,
        error: null,
        recordError: null,
        durationMs: 0,
        moreLeft: false,
      },
    ]);
  });

  it('cannot discover by a column that is not granted', async () => {
    const discover = () => ({ sql: 'SELECT workspace_id, id FROM items WHERE secret IS NULL' });
    expect((await (await shop.byHand([pass({ discover })])).run()).passes[0].error).toMatch(/permission denied/);
  });

  it.each([
    ['text', `'w' || n % 250`],
    ['integer', 'n % 250'],
    ['uuid', 'md5((n % 250)::text)::uuid'],
  ])('applies a backlog once, over runs cut short, with %s workspace ids', async (type, workspace) => {
    await shop.createItems(type);
    await shop.sql(`INSERT INTO items (workspace_id) SELECT ${workspace} FROM generate_series(1, 1500) n`);
    const sizes = new Set();
    const apply = (batch) => {
      sizes.add(batch.ids.length);
      shop.clock.advance(1);
      return finish(batch);
    };
    const worker = await shop.byHand([pass({ apply, options: { pageSize: 4, budget: 140 } })]);
    const more = [];
    for (let n = 0; n < 4; n++) more.push((await worker.run()).passes[0].moreLeft);
    expect(more).toEqual([true, true, true, false]);
    expect(sizes).toEqual(new Set([4, 2]));
    expect(await shop.done()).toHaveLength(1500);
  });

  it('serves a workspace with one record before a crowded one has had many pages', async () => {
    await shop.stock({ a: 3000, z: 1 });
    const turns = [];
    const apply = (batch) => (turns.push(batch.workspaceId), finish(batch));
    await (await shop.byHand([pass({ apply, options: { pageSize: 100 } })])).run();
    expect(turns).toHaveLength(31);
    expect(turns.indexOf('z')).toBeLessThan(3);
  });

  it.each([10, 500])(
    'goes on from the next workspace when its budget ended, with %i records in each',
    async (count) => {
      const workspaces = [...'abcdefghi'];
      await shop.stock(Object.fromEntries(workspaces.map((id) => [id, count])));
      const turns = [];
      const apply = (batch) => (turns.push(batch.workspaceId), shop.clock.advance(100), finish(batch));
      const worker = await shop.byHand([pass({ apply, options: { pageSize: 1, budget: 100 } })]);
      await worker.run();
      expect(turns.length).toBeLessThanOrEqual(3);
      while (turns.length < 18) await worker.run();
      for (const id of workspaces) expect(turns.filter((turn) => turn === id).length).toBeGreaterThanOrEqual(2);
    },
  );

  it('tries a record that it leaves unchanged once a run, and reaches those behind it', async () => {
    await shop.stock({ a: 30 });
    const seen = [];
    const apply = async (batch) => {
      seen.push(...batch.ids.map(Number));
      await rows(batch.tx, `UPDATE items SET due_at = due_at + interval '1 s' WHERE id = ANY ($1)`, [batch.ids]);
      return finish({ ...batch, ids: batch.ids.filter((id) => id > 25) });
    };
    const worker = await shop.byHand([pass({ apply, options: { pageSize: 10 } })]);
    expect((await worker.run()).passes[0]).toMatchObject({ found: 30, changed: 5, moreLeft: false });
    expect(new Set(seen).size).toBe(30);
    expect((await worker.run()).passes[0]).toMatchObject({ found: 25, changed: 0 });
  });

  it('prepares without a connection, and a slow preparation delays only its workspace', async () => {
    await shop.stock({ a: 1, b: 1, c: 1, d: 1, z: 1 });
    let open;
    const zIsApplied = new Promise((resolve) => (open = resolve));
    const prepare = async ({ workspaceId, read }) => {
      if (workspaceId !== 'z') await zIsApplied;
      await expect(read((tx) => rows(tx, 'DELETE FROM items'))).rejects.toThrow(/read-only/);
      return read((tx) => rows(tx, 'SELECT workspace_id FROM items'));
    };
    const prepared = [];
    const apply = (batch) => (prepared.push([batch.workspaceId, batch.prepared]), open(), finish(batch));
    await (await shop.byHand([pass({ prepare, apply })])).run();
    expect(prepared[0]).toEqual(['z', [{ workspace_id: 'z' }]]);
    expect(await shop.done()).toHaveLength(5);
  });

  it('offers a deferred record again each run, or after its delay, and never quarantines it', async () => {
    await shop.stock({ a: 3 });
    const prepare = async ({ defer }) => {
      defer('1');
      if (shop.clock.now() < new Date('2027-03-01T12:30Z')) defer(['2'], 'PT1H');
    };
    const worker = await shop.byHand([pass({ prepare, options: { attempts: 1, pageSize: 1 } })]);
    expect((await worker.run()).passes[0]).toMatchObject({ found: 3, changed: 1, deferred: 2, failed: 0 });
    expect((await worker.run()).passes[0]).toMatchObject({ found: 1, changed: 0, deferred: 1 });
    shop.clock.advance('PT1H');
    await worker.run();
    expect(await shop.done()).toEqual([2, 3]);
    expect((await worker.call('quarantined', 'shop')).data).toEqual([]);
  });

  it('reaches the records behind deferred ones that use up each budget', async () => {
    await shop.stock({ a: 5 });
    const prepare = async ({ defer }) => (defer(['1', '2', '3', '4']), shop.clock.advance(100));
    const worker = await shop.byHand([pass({ prepare, options: { pageSize: 2, budget: 100 } })]);
    for (let n = 0; n < 3; n++) await worker.run();
    expect(await shop.done()).toEqual([5]);
  });

  it('shows in a dry run what it would touch, and touches nothing', async () => {
    await shop.stock({ a: 2, b: 10_001 });
    const broken = pass({ name: 'broken', discover: () => ({ sql: 'SELECT * FROM nothing' }) });
    const { passes } = await (await shop.byHand([broken, pass()])).sweeps.dryRun('shop');
    expect(passes[0].error).toMatch(/"nothing" does not exist/);
    expect(passes[1]).toMatchObject({ found: 10_002, moreLeft: true, error: null });
    expect(passes[1].workspaces[0]).toEqual({ workspaceId: 'a', found: 2, ids: ['1', '2'] });
    expect(passes[1].workspaces[1].ids).toHaveLength(100);
    expect(await shop.done()).toEqual([]);
  });
});
