import { setTimeout as wait } from 'node:timers/promises';
import { NestFactory } from '@nestjs/core';
import { DataSource } from 'typeorm';
import { Doors, RunEvents, RunHandler, Schedules, SchedulingModule } from '../../../dist/libs/scheduling/src/index.js';
import type { Run, RunBatch, SteppedRun, Timing } from '../../../dist/libs/scheduling/src/index.js';
import { handlersOf, SLOW_WAIT, type Load, type Spec } from '../loads.ts';
import { begin, columnsOf, inParallel, INSERT_MANY, INSERT_ONE, READ_ONE, slices } from './side.ts';
import type { Context, Job, Progress, Side } from './side.ts';

function handlerClass(name: string, context: Context, progress?: Progress) {
  const start = progress ? begin(context, progress) : () => undefined;
  const shapes = {
    insert: class {
      async handle({ tx, payload, dueAt }: Run<Job>) {
        start(payload.index, dueAt.getTime());
        await tx.query(INSERT_ONE, [payload.workspace, payload.index]);
      }
    },
    two: class {
      async handle({ tx, payload }: Run<Job>) {
        start(payload.index);
        await tx.query(READ_ONE, [payload.index]);
        await tx.query(INSERT_ONE, [payload.workspace, payload.index]);
      }
    },
    batch: class {
      async handleBatch({ tx, runs }: RunBatch<Job>) {
        for (const { payload } of runs) start(payload.index);
        await tx.query(INSERT_MANY, columnsOf(runs.map(({ payload }) => payload)));
      }
    },
    slow: class {
      async perform({ payload }: SteppedRun<Job>) {
        start(payload.index);
        await wait(SLOW_WAIT);
      }
    },
  };
  RunHandler<Job>(name)(shapes[context.load.work]);
  return shapes[context.load.work];
}

async function startApp(context: Context, progress?: Progress) {
  const dataSource = await new DataSource({ type: 'postgres', url: context.databaseUrl, poolSize: 20 }).initialize();
  const database = {
    module: class Database {},
    global: true,
    providers: [{ provide: DataSource, useValue: dataSource }],
    exports: [DataSource],
  };
  const root = {
    module: class Bench {},
    imports: [database, SchedulingModule.forRoot({ redis: { url: context.redisUrl }, worker: progress !== undefined })],
    providers: handlersOf(context.load).map((name) => handlerClass(name, context, progress)),
  };
  return NestFactory.createApplicationContext(root, { logger: ['error'] });
}

function timingOf(load: Load, { cron, timeZone, dueAt }: Spec): Timing {
  if (load.timing === 'once') return { kind: 'once', at: new Date(dueAt) };
  if (load.timing !== 'every') return { kind: 'cron', expression: cron, timeZone };
  const start = new Date(dueAt - 1000 * (load.behind ?? 0)).toISOString().slice(0, 19);
  return { kind: 'every', interval: load.interval ?? 'PT1H', start };
}

export const side: Side = {
  async prepare(context) {
    const { load } = context;
    const app = await startApp(context);
    const [doors, schedules] = [app.get(Doors), app.get(Schedules)];
    const inputOf = (spec: Spec) => ({
      owner: { type: 'record', id: `s${spec.index}` },
      timing: timingOf(load, spec),
      payload: { index: spec.index, workspace: spec.workspace },
      limit: load.occurrences,
      from: load.behind ? new Date(0) : undefined,
    });
    const saveInTransaction = (specs: Spec[], inBulk = true) =>
      doors.workspace(specs[0].workspace, async (tx) => {
        if (inBulk) await schedules.putMany(tx, specs[0].handler, specs.map(inputOf));
        else for (const spec of specs) await schedules.put(tx, spec.handler, inputOf(spec));
      });
    return {
      saveInTransaction,
      saveAll(specs) {
        const groups = [...Map.groupBy(specs, ({ workspace, handler }) => workspace + handler).values()];
        return inParallel(
          groups.flatMap((group) => slices(group, 5000)),
          4,
          saveInTransaction,
        );
      },
    };
  },

  async work(context, progress) {
    const app = await startApp(context, progress);
    const names = handlersOf(context.load);
    app
      .get(RunEvents)
      .subscribe(({ outcome, handler }) => outcome === 'succeeded' && names.includes(handler) && progress.finished(1));
  },
};
