import { randomUUID } from 'node:crypto';
import type { Provider, ModuleMetadata, Type } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { DataSource, type EntityManager } from 'typeorm';
import { Doors, Handlers, Notices, Runs, Schedules, SchedulingModule, Sweeps } from 'tickwork/scheduling';
import type { RunFilter } from 'tickwork/scheduling';
import { TenancyModule, Workspaces } from 'tickwork/tenancy';
import { SchedulingTestModule, TestClock, TestDriver, type SchedulingTestOptions } from 'tickwork/testing';
import { createDatabase, redisUrl, type TestDatabase } from './database.js';

export const START = '2027-03-01T00:00:00Z';

export interface EngineSetup extends SchedulingTestOptions {
  providers?: Provider[];
  imports?: ModuleMetadata['imports'];
  /** Shared with another engine, which then also drops it. */
  database?: TestDatabase;
}

/** A workspace table for handlers to write to. */
export const EFFECTS = `
  CREATE TABLE public.effects (
    n serial, workspace_id text NOT NULL DEFAULT tickwork.current_workspace(), run_id uuid, due_at timestamptz, note text);
  ALTER TABLE effects ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  CREATE POLICY own ON effects USING (workspace_id = tickwork.current_workspace());
  GRANT ALL ON effects, effects_n_seq TO tickwork_workspace, tickwork_system`;

export async function effect(tx: EntityManager, run: { id: string; dueAt: Date }, note?: string) {
  await tx.query('INSERT INTO effects (run_id, due_at, note) VALUES ($1, $2, $3)', [run.id, run.dueAt, note]);
}

async function start(scheduling: object, clock: TestClock, { providers = [], imports = [], database }: EngineSetup) {
  const db = database ?? (await createDatabase());
  if (!database) await db.dataSource.query(EFFECTS);
  const dataSource = {
    module: class DatabaseModule {},
    global: true,
    providers: [{ provide: DataSource, useValue: db.dataSource }],
    exports: [DataSource],
  };
  const app = await Test.createTestingModule({
    imports: [dataSource, scheduling as Type, TenancyModule, ...imports],
    providers,
  }).compile();
  app.useLogger(process.env.TEST_LOGS ? ['log', 'warn', 'error'] : false);
  await app.init().catch(async (error) => {
    if (!database) await db.drop();
    throw error;
  });
  const doors = app.get(Doors);
  const runs = app.get(Runs);
  return {
    app,
    database: db,
    clock,
    doors,
    runs,
    schedules: app.get(Schedules),
    handlers: app.get(Handlers),
    sweeps: app.get(Sweeps),
    notices: app.get(Notices),
    /** As the superuser, around the doors. */
    sql: (text: string, parameters?: unknown[]) => db.dataSource.query(text, parameters),
    effects: () => db.dataSource.query('SELECT * FROM effects ORDER BY n'),
    history: (filter: RunFilter) => doors.system(async (tx) => (await runs.list(tx, { limit: 1000, ...filter })).data),
    newWorkspace: () => doors.system(async (tx) => (await app.get(Workspaces).create(tx, 'Test')).id),
    async stop() {
      await app.close();
      if (!database) await db.drop();
    },
  };
}

/** The scheduling library on a database of its own, moved by the test kit's driver. */
export async function startEngine({ providers, imports, database, now = START, ...options }: EngineSetup = {}) {
  const clock = now instanceof TestClock ? now : new TestClock(now);
  const engine = await start(SchedulingTestModule.forRoot({ ...options, now: clock }), clock, {
    providers,
    imports,
    database,
  });
  return { ...engine, driver: engine.app.get(TestDriver) };
}

/** The same with real ticks, BullMQ and Redis, on a test clock. Workers that share work share `deployment` too. */
export function startLiveEngine({
  providers,
  imports,
  database,
  now = START,
  ...options
}: EngineSetup & { redis?: { url: string }; worker?: boolean } = {}) {
  const clock = now instanceof TestClock ? now : new TestClock(now);
  const defaults = { redis: { url: redisUrl() }, deployment: `test-${randomUUID()}`, tick: 25, drainTimeout: 2000 };
  return start(SchedulingModule.forRoot({ ...defaults, ...options, clock }), clock, { providers, imports, database });
}

export type Engine = Awaited<ReturnType<typeof startEngine>>;
export type LiveEngine = Awaited<ReturnType<typeof startLiveEngine>>;
