// The peer's process: Tickwork's own billing handler, called at one job and one transaction an invoice. It keeps no
// history of runs and has no fence. Each job adds its successor, and those adds are batched.
import assert from 'node:assert/strict';
import { Logger, makeWorkerUtils, run, type AddJobsJobSpec } from 'graphile-worker';
import { PrepareBillingHandler } from '../../../dist/libs/books/src/index.js';
import { readSettings, serve } from '../../../dist/libs/runtime/src/index.js';
import { Doors, type RunBatch } from '../../../dist/libs/scheduling/src/index.js';
import { cpuSeconds, query } from '../servers.ts';
import { gathered, slices } from '../sides/side.ts';
import { SUBSCRIPTIONS_IN_TURNS } from './billing.sql.ts';

export interface PeerOrder {
  warmUp: number;
  count: number;
  concurrentJobs: number;
  serverPids: number[];
}

interface Job {
  workspaceId: string;
  id: string;
}

const MONTH = 31 * 86_400_000;

const { warmUp, count, concurrentJobs, serverPids }: PeerOrder = JSON.parse(process.argv[2]);
const settings = readSettings(process.env);
const { app } = await serve(settings, { name: 'peer', port: 0, worker: false, prepare: () => undefined });
const [doors, handler] = [app.get(Doors), app.get(PrepareBillingHandler)];
const connectionString = settings.databaseUrl;

const logger = new Logger(() => () => undefined);
const utils = await makeWorkerUtils({ connectionString, logger });
await utils.migrate();
const due: Job[] = await query(connectionString, SUBSCRIPTIONS_IN_TURNS, [warmUp + count]);
for (const slice of slices(due, 1000)) await utils.addJobs(slice.map((payload) => ({ identifier: 'bill', payload })));
await query(connectionString, 'ANALYZE graphile_worker._private_jobs');

const add = gathered((jobs: AddJobsJobSpec[]) => utils.addJobs(jobs));
const pids = [...serverPids, process.pid];
const dueAt = new Date();
let [finished, began, cpuBefore] = [0, 0, 0];

async function bill(payload: unknown): Promise<void> {
  const { workspaceId, id } = payload as Job;
  const runs = [{ workspaceId, owner: { type: 'subscription', id }, dueAt }];
  await doors.workspace(workspaceId, (tx) => handler.handleBatch({ tx, workspaceId, runs } as unknown as RunBatch));
  await add({ identifier: 'bill', payload, runAt: new Date(dueAt.getTime() + MONTH) });
  if (++finished === warmUp) [began, cpuBefore] = [performance.now(), cpuSeconds(pids)];
  if (finished < due.length) return;
  const seconds = (performance.now() - began) / 1000;
  const peakMegabytes = process.resourceUsage().maxRSS / 1024;
  console.log(JSON.stringify({ seconds, cpuSeconds: cpuSeconds(pids) - cpuBefore, peakMegabytes }));
  process.exit();
}

assert.equal(due.length, warmUp + count);
const worker = {
  ...{ connectionString, concurrentJobs, maxPoolSize: 25, pollInterval: 100 },
  ...{ localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 },
};
const runner = await run({
  logger,
  noHandleSignals: true,
  parsedCronItems: [],
  taskList: { bill },
  preset: { worker },
});
// A retry's wait must never be timed as the peer's work.
runner.events.on('job:error', ({ error }) => {
  console.error(error);
  process.exit(1);
});
