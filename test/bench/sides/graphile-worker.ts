import { CronExpressionParser } from 'cron-parser';
import { Logger, makeWorkerUtils, run, type AddJobsJobSpec } from 'graphile-worker';
import { handlersOf, HOUR, RETRY_DELAY, SLOW_CONCURRENCY, type Spec } from '../loads.ts';
import { gathered, peerHandler, slices, type Side } from './side.ts';

const logger = new Logger(() => () => undefined);

const jobOf = (spec: Spec, runAt = spec.dueAt): AddJobsJobSpec => ({
  identifier: spec.handler,
  payload: spec,
  runAt: new Date(runAt),
});

export const side: Side = {
  async prepare({ databaseUrl }) {
    const utils = await makeWorkerUtils({ connectionString: databaseUrl, logger });
    await utils.migrate();
    return {
      async saveAll(specs) {
        for (const slice of slices(specs, 1000)) await utils.addJobs(slice.map((spec) => jobOf(spec)));
      },
    };
  },

  // Its own crontab is a fixed list, so each job adds its successor. The adds are batched, and next occurrences remembered.
  async work(context, progress) {
    const { load, databaseUrl } = context;
    const handle = peerHandler(context, progress);
    const utils = await makeWorkerUtils({ connectionString: databaseUrl, logger });
    const add = gathered((jobs: AddJobsJobSpec[]) => utils.addJobs(jobs));
    const known = new Map<string, number>();
    const nextOf = ({ cron, timeZone, dueAt }: Spec): number => {
      if (load.timing === 'every') return dueAt + HOUR;
      const key = `${cron} ${timeZone} ${dueAt}`;
      if (!known.has(key))
        known.set(key, CronExpressionParser.parse(cron, { tz: timeZone, currentDate: dueAt }).next().getTime());
      return known.get(key)!;
    };
    const task = async (payload: unknown): Promise<void> => {
      const spec = payload as Spec;
      try {
        await handle(spec);
      } catch {
        // Its own first retry waits 2.7 seconds, which would hold it back against the others.
        return void (await add(jobOf(spec, Date.now() + RETRY_DELAY)));
      }
      if (load.timing !== 'once') await add(jobOf({ ...spec, dueAt: nextOf(spec) }));
      progress.finished(1);
    };
    const concurrentJobs = { slow: SLOW_CONCURRENCY, insert: 100, two: 100, batch: 500 }[load.work];
    await run({
      logger,
      noHandleSignals: true,
      parsedCronItems: [],
      taskList: Object.fromEntries(handlersOf(load).map((name) => [name, task])),
      preset: {
        worker: {
          ...{ connectionString: databaseUrl, concurrentJobs, maxPoolSize: 25, pollInterval: 100 },
          ...{
            localQueue: { size: Math.max(500, concurrentJobs + 1) },
            completeJobBatchDelay: 0,
            failJobBatchDelay: 0,
          },
        },
      },
    });
  },
};
