import { describe, expect, it } from '@jest/globals';
import { rows } from '#foundation';
import { Tenants } from 'tickwork/tenancy';
import { discover, never, pass, useShop } from './shop.js';

const shop = useShop();

const removeAll = async ({ tx }) => (await rows(tx, 'DELETE FROM items RETURNING id')).length;
const atomic = (overrides = {}) => ({ name: 'remove', discover, applyAtomically: removeAll, ...overrides });
const recording = (lines) => ({ log: (line) => lines.push(line), warn() {}, error: (line) => lines.push(line) });

describe('an atomic pass', () => {
  it('enters each workspace in one transaction, and logs the count', async () => {
    await shop.sql(`INSERT INTO items (workspace_id) SELECT n % 1001 FROM generate_series(1, 2002) n`);
    const transactions = new Set();
    const applyAtomically = async (turn) => {
      const removed = await rows(turn.tx, 'DELETE FROM items RETURNING workspace_id, txid_current()');
      expect(removed.map((row) => row.workspace_id)).toEqual([turn.workspaceId, turn.workspaceId]);
      transactions.add(removed[0].txid_current);
      return removed.length;
    };
    const lines = [];
    const worker = await shop.byHand([atomic({ applyAtomically })], { logger: recording(lines) });
    expect((await worker.run()).passes[0]).toMatchObject({ found: 2002, changed: 2002, error: null });
    expect(transactions.size).toBe(1);
    expect(lines).toContainEqual(expect.stringMatching(/^shop\/remove: found 2002, changed 2002/));
    expect(await shop.done(0)).toEqual([]);
  });

  it.each([
    ['throws', () => Promise.reject(new Error('No')), /^No$/],
    ['hangs', () => (shop.clock.advance(1000), never()), /did not finish within 1000 ms/],
  ])('changes nothing when its last workspace %s, and the next pass runs', async (_, fail, error) => {
    await shop.stock({ a: 2, b: 1 });
    const applyAtomically = (turn) => (turn.workspaceId === 'b' ? fail() : removeAll(turn));
    const run = await (await shop.byHand([atomic({ applyAtomically, options: { timeout: 1000 } }), pass()])).run();
    expect(run.passes[0]).toMatchObject({ changed: 0, error: expect.stringMatching(error) });
    expect(await shop.done()).toEqual([1, 2, 3]);
    expect(await shop.causes()).toMatchObject([{ kind: 'pass-failed', subject: 'shop/remove' }]);
  });

  it('enters every tenant when it has no discovery, and rolls a dry run back', async () => {
    await shop.stock({ a: 2, b: 1, stranger: 1 });
    const tenants = { list: async (_, after) => (after ? [] : ['a', 'b', 'c']), onCreated() {} };
    const worker = await shop.byHand([atomic({ discover: undefined })], {
      globals: [{ provide: Tenants, useValue: tenants }],
    });
    const [preview] = (await worker.sweeps.dryRun('shop')).passes;
    expect(preview).toMatchObject({
      found: 3,
      workspaces: [
        { workspaceId: 'a', found: 2 },
        { workspaceId: 'b', found: 1 },
      ],
    });
    expect(await shop.done(0)).toHaveLength(4);
    await worker.run();
    expect(await shop.done(0)).toEqual([4]);
  });
});
