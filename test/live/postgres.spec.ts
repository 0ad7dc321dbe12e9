import { expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { startPostgres } from '#local-servers';
import { migrate } from '#migrations';
import { Leases } from '../../libs/scheduling/src/execution/leases.js';
import { atEnd, latch, liveWorker, never, numbered, stepped, transactional } from '../runs/support.js';
import { createDatabase } from '../support/database.js';
import { effect, EFFECTS } from '../support/engine.js';

async function connect(url: string, options = {}) {
  const dataSource = await new DataSource({ type: 'postgres', url, ...options }).initialize();
  atEnd(() => dataSource.destroy());
  await dataSource.query(EFFECTS);
  return { url, dataSource, drop: async () => undefined };
}

test('five minutes without PostgreSQL spend no attempt and pause nothing', async () => {
  const server = await startPostgres();
  atEnd(() => server.stop());
  await migrate(server.url);
  const [allStarted, down] = [latch(), latch()];
  let started = 0;
  const outage = () => (++started === 4 && allStarted.open(), down.opened);
  const strict = { attempts: 1, pauseAfter: 1 };
  const handlers = {
    transaction: transactional('transaction', (run) => outage().then(() => effect(run.tx, run)), strict),
    commit: stepped('commit', (run) => outage().then(() => run.commit((tx) => effect(tx, run))), strict),
    pool: stepped('pool', () => outage().then(() => sql('SELECT 1')), strict),
    timeout: stepped('timeout', () => outage().then(() => started > 4 || never()), strict),
  };
  const names = Object.keys(handlers);
  const database = await connect(server.url);
  const { due, seen, clock, sql, effects, outcomes, causes } = await liveWorker(Object.values(handlers), { database });
  for (const name of names) await due(name);
  await allStarted.opened;
  const interrupted = Promise.all(names.map((name) => seen(name, 'interrupted')));
  const succeeded = Promise.all(names.map((name) => seen(name, 'succeeded')));

  await server.halt({ crash: true });
  down.open();
  await expect(sql('SELECT 1')).rejects.toThrow();
  clock.advance('PT5M');
  await server.restart();
  await interrupted;
  clock.advance('PT1S');
  await succeeded;
  for (const name of names) expect(await outcomes(name)).toEqual(['interrupted succeeded']);
  expect(await effects()).toHaveLength(2);
  expect((await causes()).filter((kind) => kind !== 'overdue')).toEqual([]);
});

test('a timeout that follows a failed heartbeat spends no attempt', async () => {
  const started = latch();
  const Slow = stepped('slow', () => (started.open(), never()), { attempts: 1, timeout: 500 });
  const { app, due, seen, clock, sql, history } = await liveWorker([Slow]);
  await due(Slow);
  await started.opened;
  await sql(`CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
    CREATE TRIGGER full_disk BEFORE UPDATE ON tickwork.leases EXECUTE FUNCTION full_disk()`);
  await expect(app.get(Leases).heartbeat()).rejects.toThrow(/disk_full/);
  const ended = Promise.race([seen('slow', 'interrupted'), seen('slow', 'failed')]);
  clock.advance(500);
  await ended;
  expect(await history({ handler: 'slow' })).toMatchObject([{ state: 'queued', reason: 'Timed out after 500 ms' }]);
});

test('handlers that exhaust the pool get a clear error, and heartbeats go on', async () => {
  const original = await createDatabase();
  atEnd(() => original.drop());
  const database = await connect(original.url, { poolSize: 2, connectTimeoutMS: 1000 });
  const [full, refused, letGo] = [latch(), latch<string>(), latch()];
  let holding = 0;
  const Greedy = transactional('greedy', async () => {
    if (++holding === 2) full.open();
    await full.opened;
    await doors.system(async () => null).catch(({ message }) => refused.open(message));
    await letGo.opened;
  });
  const { app, due, doors, clock, seen } = await liveWorker([Greedy], { database });
  for (const workspace of 'ab') await due(Greedy, numbered(1), workspace);
  expect(await refused.opened).toMatch(/must use it, not ask for a second connection/);
  clock.advance('PT1S');
  await app.get(Leases).heartbeat();
  const live = await original.dataSource.query('SELECT DISTINCT expires_at FROM tickwork.leases');
  expect(live).toEqual([{ expires_at: clock.plus('PT20S') }]);
  const done = seen('greedy', 'succeeded', 2);
  letGo.open();
  await done;
});
