import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { RunEvents, Snooze } from 'tickwork/scheduling';
import { START } from '../support/engine.js';
import { shareEngine, Work } from './fixture.js';
import { Model, SNOOZE_TICKS, TICK } from './model.js';

const SEED = Number(process.env.MODEL_SEED ?? 2027);
const CASES = Number(process.env.MODEL_CASES ?? 25);

const t = shareEngine();
const tickOf = (instant: Date) => (instant.getTime() - Date.parse(START)) / TICK;

const definitions = fc.record({
  period: fc.constantFrom(4, 6, 10),
  payload: fc.constantFrom('a', 'b', 'c'),
  catchUp: fc.constantFrom('all', 'all', 'latest', 'none'),
  overlap: fc.constantFrom('wait', 'skip'),
  onFailure: fc.constantFrom('continue', 'continue', 'block'),
  expiresAfter: fc.constantFrom(null, null, 7),
  pauseAfter: fc.constantFrom(2, 5, null),
});
const step = (weight: number, names: string[], value: fc.Arbitrary<unknown> = fc.constant(null)) => ({
  weight,
  arbitrary: fc.tuple(fc.constantFrom(...names), value),
});
const steps = fc.oneof(
  step(3, ['put', 'change'], definitions),
  step(6, ['advance'], fc.integer({ min: 0, max: 14 })),
  step(3, ['outage'], fc.integer({ min: 1, max: 20 })),
  step(3, ['behave'], fc.constantFrom('works', 'fails', 'fails', 'failsOnce', 'slow')),
  step(4, ['pause', 'resume', 'resume', 'trigger']),
  step(3, ['retry', 'retry', 'dismiss'], fc.nat(5)),
  step(1, ['remove']),
);

/** Runs that go together end in any order, so no policy may then depend on it. */
const TOGETHER = { overlap: 'allow', onFailure: 'continue', pauseAfter: null };

function toInput({ period, expiresAfter, ...rest }) {
  const timing = { kind: 'every', interval: `PT${period / 2}M`, start: START.slice(0, -1) };
  return { ...rest, timing, expiresAfter: expiresAfter && expiresAfter * TICK, attempts: 2, backoff: { first: 0 } };
}

async function compare(together: boolean, first, rest) {
  await t.reset();
  const model = new Model();
  const attempts: string[] = [];
  const skipped: number[] = [];
  const payloads = new Map();
  const snoozed = new Set();
  Work.does = ({ id, payload, attempt }) => {
    payloads.set(id, payload);
    if (model.behaviour === 'slow' && !snoozed.has(id)) throw new Snooze(SNOOZE_TICKS * TICK);
    if (model.behaviour === 'fails' || (model.behaviour === 'failsOnce' && attempt === 1)) throw new Error('Down');
  };
  const unsubscribe = t.engine.app.get(RunEvents).subscribe(({ handler, runId, outcome, dueAt, finishedAt }) => {
    if (handler !== 'work') return;
    if (outcome === 'snoozed') snoozed.add(runId);
    if (outcome === 'skipped') skipped.push(tickOf(dueAt));
    else attempts.push(`at ${tickOf(finishedAt)}: ${tickOf(dueAt)} ${payloads.get(runId)} ${outcome}`);
  });
  const made = new Map<string, number>();
  let id;
  try {
    for (const [name, value] of [['put', first], ...rest, ['behave', 'works'], ['resume'], ['advance', 10]]) {
      if (name === 'behave') model.behaviour = value;
      else if (name === 'advance' || name === 'outage') {
        await t[name](value * TICK);
        model.pass(value, name === 'advance');
      } else if (name === 'put' || name === 'change') {
        const definition = { ...value, ...(together && TOGETHER) };
        ({ id } = await (id && name === 'change'
          ? t.schedules.change(id, toInput(definition))
          : t.put(toInput(definition))));
        model.put(definition);
      } else if (name === 'retry' || name === 'dismiss') {
        const failures = (id ? await t.engine.history({ scheduleId: id, state: 'failed' }) : [])
          .filter((run) => !run.dismissedAt)
          .sort((a, b) => a.dueAt - b.dueAt || (made.get(a.id) ?? 0) - (made.get(b.id) ?? 0));
        expect(failures.map((run) => tickOf(run.dueAt))).toEqual(model.failures.map((run) => run.at));
        if (failures.length === 0) continue;
        await t.runs[name](failures[value % failures.length].id);
        model[name === 'retry' ? 'retry' : 'close'](model.failures[value % failures.length]);
      } else if (id) {
        const answer = await t.schedules[name](id);
        model[name]();
        if (name === 'trigger') made.set(answer.id, made.size + 1);
        if (name === 'remove') id = undefined;
      }
    }
  } finally {
    unsubscribe();
  }
  const comparable = (list: string[]) => (together ? list.toSorted() : list);
  expect(comparable(attempts)).toEqual(comparable(model.attempts));
  expect(skipped.toSorted()).toEqual(model.skipped.toSorted());
  expect(await t.engine.effects()).toHaveLength(attempts.filter((line) => line.endsWith('succeeded')).length);
}

test(
  'the engine and the model agree on what ran, when, with which payload and in which order',
  async () => {
    const together = fc.constantFrom(false, false, false, true);
    const story = fc.array(steps, { minLength: 12, maxLength: 30, size: 'max' });
    await fc.assert(fc.asyncProperty(together, definitions, story, compare), {
      seed: SEED,
      numRuns: CASES,
      endOnFailure: !process.env.MODEL_SHRINK,
    });
  },
  CASES * 10_000,
);
