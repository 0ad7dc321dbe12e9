import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { RunHandler, type Run } from 'tickwork/scheduling';
import { effect, startEngine, type Engine } from '../support/engine.js';

let behave: (run: Run, n: number) => Promise<unknown>;
let mostAtOnce: number;
let atOnce = 0;

@RunHandler('quick', { attempts: 1 })
class Quick {
  async handle(run: Run) {
    mostAtOnce = Math.max(mostAtOnce, ++atOnce);
    return behave(run, Number(run.owner.id)).finally(() => atOnce--);
  }
}

let engine: Engine;

async function runAll(count: number, from = 0) {
  const inputs = Array.from({ length: count }, (_, n) => ({
    owner: { type: 'thing', id: String(from + n) },
    timing: { kind: 'once', at: engine.clock.now() } as const,
  }));
  await engine.doors.workspace('a', (tx) => engine.schedules.putMany(tx, Quick, inputs));
  return engine.driver.runDue();
}

beforeEach(async () => {
  engine = await startEngine({ providers: [Quick] });
  behave = (run) => run.tx.query('SELECT 1');
  await runAll(100, 1000);
  mostAtOnce = 0;
});
afterEach(() => engine.stop());

test('runs of one statement are called together, and each gets its own answer', async () => {
  behave = async ({ tx }, n) => (await tx.query('SELECT $1::integer * 2 AS twice', [n]))[0].twice;
  const runs = await runAll(150);
  expect(mostAtOnce).toBeGreaterThan(1);
  expect(runs.map(({ result }) => result)).toEqual(runs.map(({ owner }) => 2 * Number(owner.id)));
});

test('runs that turn out to read and then write lose no update', async () => {
  await engine.doors.workspace('a', (tx) => tx.query(`INSERT INTO effects (note) VALUES ('0')`));
  behave = async ({ tx }) => {
    const [{ note }] = await tx.query('SELECT note FROM effects FOR UPDATE');
    await tx.query('UPDATE effects SET note = $1', [Number(note) + 1]).catch(() => undefined);
  };
  const runs = await runAll(150);
  expect(runs.map(({ state, attempts }) => [state, attempts.length])).toEqual(Array(150).fill(['succeeded', 1]));
  expect(await engine.effects()).toMatchObject([{ note: '150' }]);
});

const unsendable = () => Object.defineProperty({}, 'toPostgres', { value: () => JSON.parse('{') });

test.each([
  ['fails in the database', ({ tx }: Run) => tx.query('SELECT 1 / $1', [0]), /division by zero/],
  ['swallows its error', ({ tx }: Run) => tx.query('SELECT 1 / $1', [0]).catch(() => undefined), /division by zero/],
  ['cannot be parsed', ({ tx }: Run) => tx.query('SELEC $1', [0]), /syntax error/],
  ['has a value that cannot be sent', (run: Run) => effect(run.tx, run, unsendable() as string), /JSON/],
  [
    'throws after it has written',
    (run: Run) => effect(run.tx, run).then(() => Promise.reject(new Error('late'))),
    /late/,
  ],
  ['throws before it has written', () => Promise.reject(new Error('early')), /early/],
])('a run that %s takes no neighbour along', async (_, misbehave, reason) => {
  behave = (run, n) => (n % 40 === 7 ? misbehave(run) : effect(run.tx, run));
  const runs = await runAll(150);
  const failed = runs.filter(({ state }) => state === 'failed');
  expect(failed.map(({ owner }) => Number(owner.id)).sort((a, b) => a - b)).toEqual([7, 47, 87, 127]);
  for (const run of failed) expect(run.reason).toMatch(reason);
  const succeeded = runs.filter(({ state }) => state === 'succeeded').map(({ id }) => id);
  expect(succeeded).toHaveLength(146);
  expect((await engine.effects()).map(({ run_id }) => run_id).sort()).toEqual(succeeded.sort());
});

test('a run is not blamed for meeting the write of one that then fails', async () => {
  await engine.sql('CREATE UNIQUE INDEX ON effects (note)');
  behave = async (run, n) => {
    await effect(run.tx, run, 'the last seat');
    if (n !== 1) throw new Error('Changed its mind');
  };
  const seats = [0, 1].map((n) => ({
    owner: { type: 'seat', id: String(n) },
    timing: { kind: 'once', at: new Date(Number(engine.clock.now()) - 2 + n) } as const,
  }));
  await engine.doors.workspace('a', (tx) => engine.schedules.putMany(tx, Quick, seats));
  expect(await engine.driver.runDue()).toMatchObject([{ reason: 'Changed its mind' }, { state: 'succeeded' }]);
});
