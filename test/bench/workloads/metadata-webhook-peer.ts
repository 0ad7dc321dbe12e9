// A peer's process: one job a delivery, with Tickwork's signing, HTTP client and table of attempts. A job carries its
// event, so a peer reads no ledger, and the attempts that end together are logged in one statement.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Queue, Worker } from 'bullmq';
import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import pg from 'pg';
import { PgBoss } from 'pg-boss';
import { AddressGuard } from '../../../dist/libs/metadata/src/webhooks/sending/address-guard.js';
import { SystemNetwork } from '../../../dist/libs/metadata/src/webhooks/sending/network.js';
import { Sender } from '../../../dist/libs/metadata/src/webhooks/sending/sender.js';
import { signingKey, signWebhook } from '../../../dist/libs/metadata/src/webhooks/sending/signature.js';
import type { Clock } from '../../../dist/libs/scheduling/src/index.js';
import { gathered, inParallel, slices } from '../sides/side.ts';
import { EVENTS_TO_SEND, LOG_ATTEMPTS } from './metadata.sql.ts';

export interface PeerOrder {
  peer: keyof typeof PEERS;
  databaseUrl: string;
  redisUrl: string;
  url: string;
  secret: string;
  /** How many jobs it works on at once. */
  concurrency: number;
}

interface Delivery {
  id: string;
}

const { peer, databaseUrl, redisUrl, url, secret, concurrency }: PeerOrder = JSON.parse(process.argv[2]);
const pool = new pg.Pool({ connectionString: databaseUrl, idleTimeoutMillis: 0 });
const clock = {
  after(ms: number, callback: () => void) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};
const sender = new Sender(clock as Clock, new AddressGuard(['127.0.0.1/32']), new SystemNetwork());
const [target, keys] = [new URL(url), [signingKey(secret)]];
const log = gathered((attempts: object[]) =>
  pool.query({ name: 'log', text: LOG_ATTEMPTS, values: [JSON.stringify(attempts)] }),
);
let position = 0;

async function deliver(event: Delivery): Promise<void> {
  const [body, at] = [JSON.stringify(event), new Date()];
  const { status } = await sender.post(target, signWebhook(keys, event.id, at, body), body);
  await log({ position: ++position, id: event.id, at, ms: Date.now() - at.getTime(), status });
  assert.equal(status, 204);
}

/** Each queues the jobs, and answers with the function that starts its worker. */
const PEERS = {
  /** No peer: what sending and logging cost by themselves. */
  async 'no queue'(pages: Delivery[][]) {
    return () => inParallel(pages.flat(), concurrency, deliver);
  },

  async bullmq(pages: Delivery[][]) {
    const connection = { url: redisUrl };
    const queue = new Queue('webhooks', { connection });
    const opts = { attempts: 10, removeOnComplete: true };
    for (const page of pages) await queue.addBulk(page.map((data) => ({ name: 'deliver', data, opts })));
    return () => new Worker('webhooks', (job) => deliver(job.data), { connection, concurrency });
  },

  async 'pg-boss'(pages: Delivery[][]) {
    const boss = await new PgBoss({ connectionString: databaseUrl, useListenNotify: true }).start();
    await boss.createQueue('webhooks', { notify: true });
    for (const page of pages)
      await boss.insert(
        'webhooks',
        page.map((data) => ({ data })),
      );
    const options = {
      ...{ localConcurrency: 2, batchSize: concurrency / 2, burstWhenBatchFull: true, perJobResults: true as const },
      ...{ pollingIntervalSeconds: 0.5, notifyPollingIntervalSeconds: 0.5 },
    };
    return () =>
      boss.work<Delivery>('webhooks', options, async (jobs) => {
        const settled = await Promise.allSettled(jobs.map((job) => deliver(job.data)));
        return jobs.map(({ id }, n) => ({ id, status: settled[n].status === 'fulfilled' ? 'completed' : 'failed' }));
      });
  },

  async 'graphile-worker'(pages: Delivery[][]) {
    const logger = new Logger(() => () => undefined);
    const utils = await makeWorkerUtils({ connectionString: databaseUrl, logger });
    await utils.migrate();
    for (const page of pages) await utils.addJobs(page.map((payload) => ({ identifier: 'deliver', payload })));
    const worker = {
      ...{ connectionString: databaseUrl, concurrentJobs: concurrency, maxPoolSize: 25, pollInterval: 100 },
      ...{ localQueue: { size: Math.max(500, concurrency + 1) }, completeJobBatchDelay: 0, failJobBatchDelay: 0 },
    };
    const taskList = { deliver: (payload: unknown) => deliver(payload as Delivery) };
    return () => run({ logger, noHandleSignals: true, parsedCronItems: [], taskList, preset: { worker } });
  },
};

process.on('disconnect', () => process.exit());
const work = await PEERS[peer](slices((await pool.query(EVENTS_TO_SEND)).rows, 1000));
await pool.query('VACUUM ANALYZE');
process.send!({ ready: true });
await once(process, 'message');
process.on('message', () => process.send!({ peakMegabytes: process.resourceUsage().maxRSS / 1024 }));
await work();
