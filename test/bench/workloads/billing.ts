import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout as wait } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { compare, figuresOf } from '../results.ts';
import type { Sample } from '../round.ts';
import { cpuSeconds, query, type Servers } from '../servers.ts';
import { environmentOf, startProcess } from '../service/processes.ts';
import { alternate, mapValues, type Workload } from '../workload.ts';
import { importWorkload, seedSubscriptions, SUBSCRIPTIONS } from './billing-import.ts';
import type { PeerOrder } from './billing-peer.ts';
import { ISSUED, OUTCOME } from './billing.sql.ts';

const PEER = 'graphile-worker';
/** The peer is too slow to do all of them. */
const PEER_ORDER = { warmUp: 1000, count: 3000, concurrentJobs: 100 };
const MEMORY_LIMIT = 512;
const LONGEST_ROUND = 10 * 60_000;
const POLL = 250;

async function checkOutcome(databaseUrl: string, count: number): Promise<void> {
  assert.deepEqual((await query(databaseUrl, OUTCOME))[0], {
    ...{ invoices: count, subscriptions: count, rightInvoices: count },
    ...{ entries: count, events: count, workspacesWithGaps: 0 },
  });
}

async function tickwork(servers: Servers, template: string): Promise<Sample> {
  const databaseUrl = await servers.freshDatabase('round', template);
  const worker = await startProcess('worker', environmentOf(servers, databaseUrl));
  try {
    const pids = [...servers.pids, worker.pid];
    const [cpuBefore, began] = [cpuSeconds(pids), performance.now()];
    while ((await query(databaseUrl, ISSUED))[0].count < SUBSCRIPTIONS) {
      assert.ok(performance.now() - began < LONGEST_ROUND, 'Some subscriptions were never billed');
      await wait(POLL);
    }
    const seconds = (performance.now() - began) / 1000;
    const sample = { seconds, cpuSeconds: cpuSeconds(pids) - cpuBefore, peakMegabytes: worker.peakMegabytes() };
    if (sample.peakMegabytes >= MEMORY_LIMIT) console.log(`The worker's limit of ${MEMORY_LIMIT} MB: MISSED`);
    await checkOutcome(databaseUrl, SUBSCRIPTIONS);
    return sample;
  } finally {
    await worker.stop();
  }
}

async function peer(servers: Servers, template: string): Promise<Sample> {
  const databaseUrl = await servers.freshDatabase('round', template);
  const order: PeerOrder = { ...PEER_ORDER, serverPids: servers.pids };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [...process.execArgv, fileURLToPath(new URL('billing-peer.ts', import.meta.url)), JSON.stringify(order)],
    { env: { ...environmentOf(servers, databaseUrl), TICKWORK_LOG_LEVEL: 'silent' }, timeout: LONGEST_ROUND },
  );
  await checkOutcome(databaseUrl, order.warmUp + order.count);
  const sample: Sample = JSON.parse(stdout);
  const scale = SUBSCRIPTIONS / order.count;
  return { ...sample, seconds: sample.seconds * scale, cpuSeconds: sample.cpuSeconds * scale };
}

/** One round whatever `--rounds` says, as it is long. */
const monthStart =
  (workspaces: number): Workload =>
  async ({ servers, oursOnly }, name) => {
    const { template } = await seedSubscriptions(servers, workspaces);
    const samples = await alternate(1, {
      tickwork: () => tickwork(servers, template),
      ...(!oursOnly && { [PEER]: () => peer(servers, template) }),
    });
    const figures = mapValues(samples, (own) => figuresOf(own, ({ seconds }) => seconds));
    return [compare(name, 's', 5, figures, 'tickwork', [PEER])];
  };

export const billing: Record<string, Workload> = {
  'billing-import': importWorkload,
  'billing-month-start': monthStart(100),
  'billing-month-start-one-workspace': monthStart(1),
};
