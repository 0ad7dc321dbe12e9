import { afterEach, beforeEach } from '@jest/globals';
import { Test } from '@nestjs/testing';
import { DataSource } from 'typeorm';
import { rows } from '#foundation';
import { Doors, Sweep, Sweeps } from 'tickwork/scheduling';
import { SchedulingTestModule, TestClock, TestDriver } from 'tickwork/testing';
import { discoverable, workspaceTable } from '../../migrations/row-security.js';
import { createDatabase } from '../support/database.js';

export const START = '2027-03-01T12:00:30Z';
export const EVERY_MINUTE = { kind: 'cron', expression: '* * * * *' };

export const discover = ({ now }) => ({
  sql: 'SELECT workspace_id, id FROM items WHERE done = 0 AND due_at <= $1',
  parameters: [now],
});

/** It does not check its condition again, so `done` counts how often a record was applied. */
export const finish = async ({ tx, ids }) =>
  (await rows(tx, 'UPDATE items SET done = done + 1 WHERE id = ANY ($1) RETURNING id', [ids])).length;

export const pass = (overrides = {}) => ({ name: 'finish', discover, apply: finish, ...overrides });

export const never = () => new Promise(() => undefined);

/** The providers of a sweep whose passes are these objects. */
export function sweepOf(passes, { name = 'shop', ...options } = {}) {
  const providers = passes.map((useValue) => ({ provide: class {}, useValue }));
  class TestSweep {}
  Sweep(name, { timing: EVERY_MINUTE, passes: providers.map(({ provide }) => provide), ...options })(TestSweep);
  return [TestSweep, ...providers];
}

/** Gives each test a database with a table of items, and workers that share one clock. */
export function useShop() {
  let database;
  let apps;
  const shop = {
    clock: undefined,
    sql: (text, parameters?) => database.dataSource.query(text, parameters),

    createItems: (workspaceType = 'text') =>
      shop.sql(`
        DROP TABLE IF EXISTS items;
        CREATE TABLE public.items (
          workspace_id ${workspaceType} NOT NULL, id bigserial PRIMARY KEY,
          due_at timestamptz NOT NULL DEFAULT '2027-01-01Z', done integer NOT NULL DEFAULT 0, secret text);
        CREATE INDEX ON items (workspace_id, due_at) WHERE done = 0;
        ${workspaceTable('items', undefined, workspaceType)}
        ${discoverable('items', 'workspace_id, id, due_at, done')}`),

    /** Adds so many due items to each workspace. Ids count from 1. */
    async stock(counts) {
      for (const [workspaceId, count] of Object.entries(counts)) {
        await shop.sql('INSERT INTO items (workspace_id) SELECT $1 FROM generate_series(1, $2)', [workspaceId, count]);
      }
    },

    /** The ids that were applied so many times. */
    done: async (times = 1) =>
      (await shop.sql('SELECT id::integer FROM items WHERE done = $1 ORDER BY 1', [times])).map(({ id }) => id),

    causes: () => shop.sql('SELECT kind, subject, workspace_id, ref FROM tickwork.causes ORDER BY 1, 2, 3, 4'),

    async worker(providers = [], options = {}) {
      const { dataSource } = database;
      const app = await Test.createTestingModule({
        imports: [
          {
            module: class Host {},
            global: true,
            providers: [{ provide: DataSource, useValue: dataSource }, ...(options.globals ?? [])],
            exports: [DataSource, ...(options.globals ?? [])],
          },
          SchedulingTestModule.forRoot({ now: shop.clock, ...options.engine }),
        ],
        providers,
      }).compile();
      app.useLogger(options.logger ?? false);
      await app.init();
      apps.push(app);
      const [driver, sweeps, doors] = [app.get(TestDriver), app.get(Sweeps), app.get(Doors)];
      const call = (method, ...rest) => doors.system((tx) => sweeps[method](tx, ...rest));
      const run = async (name = 'shop') => {
        const { id } = await call('runNow', name);
        await driver.runDue();
        return (await call('history', name)).data.find((found) => found.id === id);
      };
      return { app, driver, sweeps, doors, call, run };
    },

    /** A worker with the sweep `shop`, which runs only when it is told to. */
    byHand: (passes, options?) =>
      shop.worker(sweepOf(passes, { timing: { kind: 'cron', expression: '0 0 1 1 *' } }), options),
  };

  beforeEach(async () => {
    database = await createDatabase();
    apps = [];
    shop.clock = new TestClock(START);
    await shop.createItems();
  });
  afterEach(async () => {
    for (const app of apps) await app.close();
    await database.drop();
  });
  return shop;
}
