import pg from 'pg';
import { PgBoss } from 'pg-boss';
import { handlersOf, SLOW_CONCURRENCY, type Spec } from '../loads.ts';
import { inParallel, peerHandler, slices, type Job, type Side } from './side.ts';

export const side: Side = {
  async prepare({ databaseUrl, load }) {
    const boss = await new PgBoss({ connectionString: databaseUrl, schedule: false, supervise: false }).start();
    for (const name of handlersOf(load)) await boss.createQueue(name, { notify: true, retryDelay: 1 });
    const pool = new pg.Pool({ connectionString: databaseUrl });
    const schedule = ({ index, workspace, handler, cron, timeZone }: Spec, options = {}) =>
      boss.schedule(
        handler,
        cron,
        { index, workspace },
        { key: `s${index}`, tz: timeZone, precision: 'second', ...options },
      );
    return {
      async saveAll(specs) {
        if (load.timing !== 'once') return inParallel(specs, 8, schedule);
        for (const slice of slices(specs, 1000)) {
          await boss.insert(
            slice[0].handler,
            slice.map(({ index, workspace, dueAt }) => ({ data: { index, workspace }, startAfter: new Date(dueAt) })),
          );
        }
      },
      async saveInTransaction(specs) {
        const client = await pool.connect();
        const db = { executeSql: (text: string, values?: unknown[]) => client.query(text, values) };
        await client.query('BEGIN');
        for (const spec of specs) await schedule(spec, { db });
        await client.query('COMMIT');
        client.release();
      },
    };
  },

  async work(context, progress) {
    const handle = peerHandler(context, progress);
    const boss = new PgBoss({ connectionString: context.databaseUrl, useListenNotify: true });
    boss.on('error', ({ message }) =>
      console.error(`pg-boss: ${message.length > 120 ? `${message.slice(0, 80)}…${message.slice(-40)}` : message}`),
    );
    await boss.start();
    const size =
      context.load.work === 'slow'
        ? { localConcurrency: 4, batchSize: SLOW_CONCURRENCY / 4 }
        : { localConcurrency: 2, batchSize: 500 };
    const options = {
      ...size,
      burstWhenBatchFull: true,
      pollingIntervalSeconds: 0.5,
      notifyPollingIntervalSeconds: 0.5,
      perJobResults: true as const,
    };
    for (const name of handlersOf(context.load)) {
      await boss.work<Job>(name, options, async (jobs) => {
        const settled = await Promise.allSettled(jobs.map((job) => handle(job.data)));
        progress.finished(settled.filter(({ status }) => status === 'fulfilled').length);
        return jobs.map(({ id }, n) => ({ id, status: settled[n].status === 'fulfilled' ? 'completed' : 'failed' }));
      });
    }
  },
};
