import { randomUUID } from 'node:crypto';
import { afterEach } from '@jest/globals';
import type { Provider } from '@nestjs/common';
import { RunEvents, RunHandler, type HandlerOptions, type RunEvent } from 'tickwork/scheduling';
import type { Run, RunBatch, SteppedRun } from 'tickwork/scheduling';
import { startEngine, startLiveEngine, type LiveEngine } from '../support/engine.js';

export const never = () => new Promise<never>(() => undefined);

/** A promise that the test opens. */
export function latch<Value = void>() {
  let open!: (value: Value) => void;
  const opened = new Promise<Value>((resolve) => (open = resolve));
  return { open, opened };
}

function define(name: string, options: HandlerOptions, methods: object) {
  class Handler {}
  Object.assign(Handler.prototype, methods);
  RunHandler(name, options as never)(Handler as never);
  return Handler;
}

export const transactional = (name: string, handle: (run: Run) => unknown, options: HandlerOptions = {}) =>
  define(name, options, { handle });
export const batched = (name: string, handleBatch: (batch: RunBatch) => unknown, options: HandlerOptions = {}) =>
  define(name, options, { handleBatch });
export const stepped = (name: string, perform: (run: SteppedRun) => unknown, options: HandlerOptions = {}) =>
  define(name, options, { perform });

const cleanUps: (() => unknown)[] = [];

/** Done after the test, last first. */
export const atEnd = (cleanUp: () => unknown) => void cleanUps.push(cleanUp);

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

function equip<Engine extends LiveEngine>(engine: Engine) {
  let stopping: Promise<void> | undefined;
  let closing: Promise<void> | undefined;
  const close = engine.app.close.bind(engine.app);
  engine.app.close = () => (closing ??= close());
  atEnd(() => (stopping ??= engine.stop()));
  return {
    ...engine,
    /** Makes a run due now for each payload. Their owners are numbered in that order. */
    due: (handler: unknown, payloads: unknown[] = [{}], workspace = 'a') =>
      engine.doors.workspace(workspace, (tx) =>
        engine.schedules.putMany(
          tx,
          handler as string,
          payloads.map((payload, index) => ({
            owner: { type: randomUUID(), id: String(index) },
            timing: { kind: 'once', at: new Date(Number(engine.clock.now()) - payloads.length + index).toISOString() },
            payload,
          })) as never,
        ),
      ),
    /** Resolves once this worker has reported so many attempts of the handler with that outcome. */
    seen: (handler: string, outcome: RunEvent['outcome'], count = 1) =>
      new Promise<void>((resolve) =>
        engine.app.get(RunEvents).subscribe((event) => {
          if (event.handler === handler && event.outcome === outcome && --count === 0) resolve();
        }),
      ),
    /** Lets the clock run until `done`, since the dispatcher sometimes looks again only "in a moment". */
    async withTimePassing(done: Promise<unknown>) {
      const flow = setInterval(() => engine.clock.advance(25), 25);
      await done.finally(() => clearInterval(flow));
    },
    /** For each run of the handler, the outcomes of its attempts. */
    outcomes: async (handler: string) =>
      (await engine.history({ handler })).map((run) => run.attempts.map(({ outcome }) => outcome).join(' ')),
    causes: async (): Promise<string[]> =>
      (await engine.sql('SELECT kind FROM tickwork.causes ORDER BY kind')).map(({ kind }) => kind),
  };
}

export const worker = async (providers: unknown[], setup: Parameters<typeof startEngine>[0] = {}) =>
  equip(await startEngine({ providers: providers as Provider[], ...setup }));

export const liveWorker = async (providers: unknown[], setup: Parameters<typeof startLiveEngine>[0] = {}) =>
  equip(await startLiveEngine({ providers: providers as Provider[], ...setup }));

export const numbered = (count: number) => Array.from({ length: count }, (_, n) => ({ n }));
export const times = <Item>(count: number, item: Item) => Array<Item>(count).fill(item);
