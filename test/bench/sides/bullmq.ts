import { Queue, Worker } from 'bullmq';
import { HOUR, RETRY_DELAY, SLOW_CONCURRENCY } from '../loads.ts';
import { inParallel, peerHandler, slices, type Side } from './side.ts';

const opts = { attempts: 5, backoff: { type: 'fixed', delay: RETRY_DELAY }, removeOnComplete: true };

export const side: Side = {
  async prepare({ redisUrl, load }) {
    const queue = new Queue('bench', { connection: { url: redisUrl } });
    return {
      async saveAll(specs) {
        if (load.timing !== 'once') {
          return inParallel(specs, 50, ({ index, workspace, handler, cron, timeZone, dueAt }) =>
            queue.upsertJobScheduler(
              `s${index}`,
              load.timing === 'every' ? { every: HOUR, startDate: dueAt } : { pattern: cron, tz: timeZone },
              {
                name: handler,
                data: { index, workspace },
                opts,
              },
            ),
          );
        }
        for (const slice of slices(specs, 1000)) {
          const timestamp = Date.now();
          await queue.addBulk(
            slice.map(({ index, workspace, handler, dueAt }) => ({
              name: handler,
              data: { index, workspace },
              opts: { ...opts, timestamp, delay: dueAt - timestamp },
            })),
          );
        }
      },
    };
  },

  async work(context, progress) {
    const handle = peerHandler(context, progress);
    const concurrency = context.load.work === 'slow' ? SLOW_CONCURRENCY : 200;
    const worker = new Worker('bench', async (job) => void (await handle(job.data)), {
      connection: { url: context.redisUrl },
      concurrency,
    });
    worker.on('completed', () => progress.finished(1));
    await worker.waitUntilReady();
  },
};
