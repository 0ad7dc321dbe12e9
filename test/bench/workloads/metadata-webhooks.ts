import assert from 'node:assert/strict';
import { fork, type ChildProcess } from 'node:child_process';
import { on, once } from 'node:events';
import { setTimeout as wait } from 'node:timers/promises';
import pg from 'pg';
import { newSigningSecret } from '../../../dist/libs/metadata/src/webhooks/sending/signature.js';
import { compare, figuresOf } from '../results.ts';
import type { Sample } from '../round.ts';
import { cpuSeconds, query, type Servers } from '../servers.ts';
import { workspaces } from '../service/seeds.sql.ts';
import { seedDatabase, withService, type Cost } from '../service/service.ts';
import { alternate, mapValues, type Workload } from '../workload.ts';
import type { PeerOrder } from './metadata-webhook-peer.ts';
import { DELIVERIES_LOGGED, EVENTS_TO_SEND, FIRST_WORKSPACE, OUTBOX_OF_ALL, unreadEvents } from './metadata.sql.ts';

const DELIVERIES = 20_000;
const LONGEST_ROUND = 120_000;
const CONCURRENCY = { bullmq: 200, 'pg-boss': 1000, 'graphile-worker': 500, 'no queue': 200 };

interface Contender {
  secret: string;
  start(): unknown;
  meter(): () => Cost | Promise<Cost>;
}

/** Answers with the member `name` of the child's next message that has one. */
async function heard<Value>(child: ChildProcess, name: string): Promise<Value> {
  for await (const [message] of on(child, 'message', { close: ['exit'], signal: AbortSignal.timeout(LONGEST_ROUND) })) {
    if (name in message) return message[name];
  }
  assert.fail(`A process ended before it said "${name}"`);
}

async function withProcess<Result>(file: string, order: unknown, work: (child: ChildProcess) => Promise<Result>) {
  const child = fork(new URL(file, import.meta.url), [JSON.stringify(order)]);
  const ended = once(child, 'exit');
  try {
    return await work(child);
  } finally {
    child.kill('SIGKILL');
    await ended;
  }
}

/** From the first arrival, which leaves out each side's start, until every delivery has arrived and is logged. */
async function timeDeliveries(databaseUrl: string, receiver: ChildProcess, side: Contender): Promise<Sample> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    const cost = side.meter();
    const first = heard(receiver, 'first').then(() => performance.now());
    const [began] = await Promise.all([first, heard(receiver, 'all'), side.start()]);
    while ((await client.query(DELIVERIES_LOGGED)).rows[0].count < DELIVERIES) {
      assert.ok(performance.now() - began < LONGEST_ROUND, 'Some deliveries were never logged');
      await wait(10);
    }
    const sample = { seconds: (performance.now() - began) / 1000, ...(await cost()) };
    receiver.send(side.secret);
    const ids = await heard(receiver, 'ids');
    assert.deepEqual(
      ids,
      (await client.query(EVENTS_TO_SEND)).rows.map(({ id }) => id),
    );
    return sample;
  } finally {
    await client.end();
  }
}

type Run = (databaseUrl: string, url: string, time: (side: Contender) => Promise<Sample>) => Promise<Sample>;

function tickwork(servers: Servers): Run {
  const settings = { TICKWORK_WEBHOOK_ALLOWED_RANGES: '127.0.0.1/32' };
  return (databaseUrl, url, time) =>
    withService(
      servers,
      databaseUrl,
      async (service) => {
        const shop = await service.clientOf((await query(databaseUrl, FIRST_WORKSPACE))[0].id);
        const { id, secret } = await shop.post<{ id: string; secret: string }>('/v1/endpoints', {
          url,
          eventTypes: ['*'],
        });
        await shop.post(`/v1/endpoints/${id}/disable`);
        await query(databaseUrl, OUTBOX_OF_ALL);
        await query(databaseUrl, 'VACUUM ANALYZE');
        return time({
          secret,
          start: () => shop.post(`/v1/endpoints/${id}/enable`),
          meter: () => service.meter('worker'),
        });
      },
      settings,
    );
}

function peerOf(servers: Servers, peer: PeerOrder['peer'], concurrency: number): Run {
  return (databaseUrl, url, time) => {
    const order: PeerOrder = {
      peer,
      databaseUrl,
      redisUrl: servers.redisUrl,
      url,
      secret: newSigningSecret(),
      concurrency,
    };
    return withProcess('metadata-webhook-peer.ts', order, async (child) => {
      await heard(child, 'ready');
      function meter(): () => Promise<Cost> {
        const pids = [...servers.pids, child.pid!];
        const before = cpuSeconds(pids);
        return async () => {
          const spent = cpuSeconds(pids) - before;
          child.send('report');
          return { cpuSeconds: spent, peakMegabytes: await heard(child, 'peakMegabytes') };
        };
      }
      return time({ secret: order.secret, start: () => child.send('start'), meter });
    });
  };
}

export const webhookDelivery: Workload = async ({ servers, rounds, oursOnly }, name) => {
  await seedDatabase(servers, 'seeded', workspaces(1) + unreadEvents(DELIVERIES, '1 hour'));
  const round = (run: Run) => async () => {
    const databaseUrl = await servers.freshDatabase('round', 'seeded');
    return withProcess('metadata-receiver.ts', DELIVERIES, async (receiver) => {
      const url = `http://127.0.0.1:${await heard(receiver, 'port')}/hooks`;
      return run(databaseUrl, url, (side) => timeDeliveries(databaseUrl, receiver, side));
    });
  };
  const peers = mapValues(CONCURRENCY, (concurrency, peer) => peerOf(servers, peer as PeerOrder['peer'], concurrency));
  const samples = await alternate(rounds, mapValues({ tickwork: tickwork(servers), ...(!oursOnly && peers) }, round));
  const figures = mapValues(samples, (own) => figuresOf(own, ({ seconds }) => seconds));
  return [compare(name, 's', 2, figures, 'tickwork', ['bullmq', 'pg-boss', 'graphile-worker'])];
};
