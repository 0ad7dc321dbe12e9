import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { FinalFailure, RunHandler, type Run } from 'tickwork/scheduling';
import { effect, START, startEngine, type Engine } from '../support/engine.js';

export const owner = { type: 'thing', id: '1' };
export const cron = (expression: string, timeZone = 'UTC') => ({ kind: 'cron', expression, timeZone }) as const;
export const halfPast = cron('30 * * * *');

/** An instant on the first day, or `days` later. */
export const at = (time: string, days = 0) => new Date(Date.parse(`2027-03-01T${time}Z`) + days * 86_400_000);
export const timeOf = (instant: Date) => instant.toISOString().slice(11, 16);
export const times = (runs) => runs.map((run) => timeOf(run.dueAt));
export const states = (runs) => runs.map((run) => `${timeOf(run.dueAt)} ${run.state}`);

export function fail(): never {
  throw new FinalFailure('Out of order');
}

export function signal() {
  let give!: () => void;
  const given = new Promise<void>((resolve) => (give = resolve));
  return { give, given };
}

@RunHandler('work', { breaker: false })
export class Work {
  static does?: (run: Run) => unknown;

  async handle(run: Run) {
    await effect(run.tx, run);
    await Work.does?.(run);
    return run.payload;
  }
}

type InWorkspace<Service> = Record<keyof Service, (...rest) => Promise<never>>;

/** One engine for a file. Each test starts at `START` with no schedules, and each call is a transaction in its workspace. */
export function shareEngine(providers = []) {
  const inWorkspace = (service: 'schedules' | 'runs') =>
    new Proxy(
      {},
      {
        get:
          (_, method) =>
          (...rest) =>
            shared.tx((tx) => shared.engine[service][method](tx, ...rest)),
      },
    );
  const shared = {
    engine: undefined as unknown as Engine,
    workspace: '',
    schedules: inWorkspace('schedules') as InWorkspace<Engine['schedules']>,
    runs: inWorkspace('runs') as InWorkspace<Engine['runs']>,
    tx: (work) => shared.engine.doors.workspace(shared.workspace, work),
    put: (input = {}) => shared.schedules.put(Work, { owner, timing: halfPast, ...input }),
    history: () => shared.engine.history({ workspaceId: shared.workspace }),
    advance: (by) => shared.engine.driver.advance(by),
    runDue: () => shared.engine.driver.runDue(),
    /** Time passes with no worker. */
    outage: (by) => shared.engine.clock.advance(by),
    notices: (kind: string) =>
      shared.engine.doors.system(
        async (tx) => (await shared.engine.notices.list(tx, { kind, state: 'unresolved' })).data,
      ),
    async reset() {
      Work.does = undefined;
      await shared.engine.sql(
        'DELETE FROM tickwork.schedules; DELETE FROM tickwork.runs; DELETE FROM tickwork.causes; DELETE FROM effects',
      );
      shared.engine.clock.set(START);
      shared.workspace = randomUUID();
    },
  };
  beforeAll(async () => {
    shared.engine = await startEngine({ providers: [Work, ...providers] });
  });
  beforeEach(shared.reset);
  afterAll(() => shared.engine.stop());
  return shared;
}
