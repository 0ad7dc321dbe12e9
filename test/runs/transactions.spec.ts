import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { FinalFailure, type Run } from 'tickwork/scheduling';
import { effect } from '../support/engine.js';
import { batched, latch, never, numbered, times, transactional, worker } from './support.js';

const notes = (effects) => effects.map(({ note }) => Number(note)).sort((a, b) => a - b);
const allBut = (count: number, guilty: number[]) => [...Array(count).keys()].filter((n) => !guilty.includes(n));
const write = (run: Run<{ n: number }>) => effect(run.tx, run, String(run.payload.n));

test.each([
  ['throws', () => Promise.reject(new Error('Broken')), /Broken/],
  ['sends bad SQL', (tx) => tx.query('SELECT 1 / 0'), /division by zero/],
  ['swallows a failed statement', (tx) => tx.query('SELECT 1 / 0').catch(() => null), /division by zero/],
  ['breaks a deferred constraint', (tx) => tx.query('INSERT INTO pairs VALUES (1), (1)'), /duplicate key/],
  ['commits for itself', (tx) => tx.query('COMMIT'), /committed for you/],
  ['writes to another workspace', (tx) => tx.query(`INSERT INTO effects (workspace_id) VALUES ('b')`), /row-level/],
  ['returns what cannot be stored', () => '\0', /result/],
])('a run that %s fails alone in a shared transaction', async (_, misdeed, reason) => {
  const guilty = [0, 5, 16, 21, 39];
  const Shared = transactional(
    'shared',
    async (run) => {
      await write(run);
      return guilty.includes(run.payload.n) ? misdeed(run.tx) : null;
    },
    { attempts: 1 },
  );
  const { due, driver, effects, sql, causes } = await worker([Shared]);
  await sql('CREATE TABLE public.pairs (n int UNIQUE DEFERRABLE INITIALLY DEFERRED); GRANT ALL ON pairs TO PUBLIC');
  await due(Shared, numbered(40));
  const runs = await driver.runDue();
  expect(runs.map(({ state, attempts, reason }) => [state, attempts.length, reason])).toEqual(
    numbered(40).map(({ n }) =>
      guilty.includes(n) ? ['failed', 1, expect.stringMatching(reason)] : ['succeeded', 1, null],
    ),
  );
  expect(notes(await effects())).toEqual(allBut(40, guilty));
  expect(await causes()).toEqual(times(5, 'run-failed'));
});

test('the guilty run of a batch is found, and the rest succeed with their own results', async () => {
  const sizes: number[] = [];
  const Batch = batched('batch', async ({ tx, runs }) => {
    sizes.push(runs.length);
    for (const run of runs) await write({ ...run, tx } as never);
    if (runs.some(({ payload }) => payload.n === 13)) throw new FinalFailure('Unlucky');
    return runs.map(({ payload }) => payload.n * 2);
  });
  const { due, driver, effects } = await worker([Batch]);
  await due(Batch, numbered(32));
  const runs = await driver.runDue();
  expect(runs.map((run) => run.reason ?? run.result)).toEqual(
    numbered(32).map(({ n }) => (n === 13 ? 'Unlucky' : n * 2)),
  );
  expect(notes(await effects())).toEqual(allBut(32, [13]));
  expect([sizes[0], sizes.length]).toEqual([32, 11]);
});

test.each(['handle', 'handleBatch'])('a run redone by %s gets its payload as it was stored', async (shape) => {
  const spend = ({ payload }) => {
    payload.account.balance -= 10;
    if (payload.fails) throw new FinalFailure('No');
    return payload.account.balance;
  };
  const Spend = shape === 'handle' ? transactional('spend', spend) : batched('spend', ({ runs }) => runs.map(spend));
  const { due, driver } = await worker([Spend]);
  await due(
    Spend,
    [false, false, true].map((fails) => ({ fails, account: { balance: 100 } })),
  );
  expect((await driver.runDue()).map(({ result }) => result)).toEqual([90, 90, null]);
});

test('a tx that is kept cannot write into the transaction of the next run', async () => {
  let kept: Run | undefined;
  const Keep = transactional('keep', async (run) => {
    if (run.owner.id === '1') return write(kept!).catch(({ message }) => message);
    kept = run;
  });
  const { due, driver, effects } = await worker([Keep]);
  await due(Keep, numbered(2));
  expect((await driver.runDue()).map(({ result }) => result)).toEqual([null, expect.stringMatching(/await missing/)]);
  expect(await effects()).toEqual([]);
});

test('a run that forgets to await its write fails, and its neighbours succeed', async () => {
  const handle = (run: Run) => (run.owner.id === '2' ? void write(run).catch(() => undefined) : write(run));
  const Forget = transactional('forget', handle, { attempts: 1 });
  const { due, driver, effects } = await worker([Forget]);
  await due(Forget, numbered(4));
  const runs = await driver.runDue();
  expect(runs.map(({ state }) => state)).toEqual(['succeeded', 'succeeded', 'failed', 'succeeded']);
  expect(runs[2].reason).toMatch(/await missing/);
  expect(await effects()).toHaveLength(3);
});

test('a late call that nobody awaits is logged, and only other unhandled rejections end the process', async () => {
  const { database } = await worker([]);
  const hooks = new URL('../support/servers/source-hooks.js', import.meta.url);
  const register = `data:text/javascript,import { register } from 'node:module'; register('${hooks}')`;
  const script = fileURLToPath(new URL('forgotten-await.ts', import.meta.url));
  const { stdout, stderr, status } = spawnSync(process.execPath, ['--import', register, script, database.url], {
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/nobody awaited has failed: .*await missing[^]*None of ours/);
  expect([stdout, status]).toEqual(['Still alive\n', 1]);
});

test('a run that changes workspace commits nothing', async () => {
  const Stray = transactional('stray', async (run) => {
    await run.tx.query(`SET LOCAL tickwork.workspace_id = 'b'`);
    await write(run);
  });
  const { due, driver, effects } = await worker([Stray]);
  await due(Stray);
  expect(await driver.runDue()).toMatchObject([{ state: 'queued' }]);
  expect(await effects()).toEqual([]);
});

test('a timeout aborts the signal, spends an attempt, and ends the tx and its connection', async () => {
  const hanging = latch<[Run, number]>();
  const Hang = transactional(
    'hang',
    async (run) => {
      await write(run);
      hanging.open([run, (await run.tx.query('SELECT pg_backend_pid() AS pid'))[0].pid]);
      await never();
    },
    { timeout: 500, attempts: 1 },
  );
  const { due, driver, clock, effects, database } = await worker([Hang]);
  await due(Hang);
  const done = driver.runDue();
  const [run, pid] = await hanging.opened;
  clock.advance(500);
  expect(await done).toMatchObject([{ state: 'failed', reason: 'Timed out after 500 ms' }]);
  expect(run.signal.aborted).toBe(true);
  await expect(write(run)).rejects.toThrow(/transaction is over/);
  expect(await effects()).toEqual([]);
  const pooled = database.dataSource.driver.master._clients.map(({ processID }) => processID);
  expect(pooled).not.toContain(pid);
});

test.each([
  ['handle', ['succeeded', 'lost failed', 'succeeded']],
  ['handleBatch', ['lost succeeded', 'lost failed', 'lost succeeded']],
])('a hang in %s counts only against the run that hangs alone', async (shape, expected) => {
  const others = latch();
  let [hangs, hadCompany] = [0, false];
  const act = async (runs: Run[]) => {
    for (const run of runs) await write(run);
    if (!runs.some(({ payload }) => payload.n === 1)) return;
    const [{ count }] = await runs[0].tx.query('SELECT count(*) FROM effects WHERE xmin = pg_current_xact_id()::xid');
    hadCompany ||= count > 1;
    // Time must not pass under the neighbours' own attempts.
    if (hangs++ > 0) await others.opened;
    engine.clock.advance('PT10S');
    await never();
  };
  const Hang =
    shape === 'handle'
      ? transactional('hang', (run) => act([run]), { attempts: 1 })
      : batched('hang', ({ tx, runs }) => act(runs.map((run) => ({ ...run, tx }) as never)), { attempts: 1 });
  const engine = await worker([Hang]);
  void engine.seen('hang', 'succeeded', 2).then(others.open);
  await engine.due(Hang, numbered(3));
  await engine.driver.runDue();
  // On a slow machine the first run uses up the time slice, and the hang has no company.
  expect(await engine.outcomes('hang')).toEqual(hadCompany ? expected : ['succeeded', 'failed', 'succeeded']);
  expect(notes(await engine.effects())).toEqual([0, 2]);
});

test('a full disk spends no attempt and pauses nothing', async () => {
  const Write = transactional('write', write, { attempts: 1, pauseAfter: 1 });
  const { due, driver, sql, effects, outcomes, causes } = await worker([Write]);
  await sql(`CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
    CREATE TRIGGER full_disk BEFORE INSERT ON effects EXECUTE FUNCTION full_disk()`);
  await due(Write, numbered(3));
  await driver.advance('PT2S');
  await sql('DROP TRIGGER full_disk ON effects');
  await driver.advance('PT1S');
  expect(await outcomes('write')).toEqual(times(3, 'interrupted interrupted interrupted succeeded'));
  expect(notes(await effects())).toEqual([0, 1, 2]);
  expect(await causes()).toEqual([]);
});
