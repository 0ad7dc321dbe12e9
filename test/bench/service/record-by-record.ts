// The process behind `applyRecordByRecord`. It pays for no discovery, fence or report, as the real sweep does.
import assert from 'node:assert/strict';
import { readSettings, serve } from '../../../dist/libs/runtime/src/index.js';
import { Doors, type Pass } from '../../../dist/libs/scheduling/src/index.js';
import { SweepRegistry } from '../../../dist/libs/scheduling/src/sweeps/sweep-registry.js';
import { cpuSeconds, query } from '../servers.ts';
import { inParallel } from '../sides/side.ts';
import type { RecordByRecord } from './sweeps.ts';

/** As many as a pass keeps open. */
const OPEN_TRANSACTIONS = 3;

const order: RecordByRecord & { serverPids: number[] } = JSON.parse(process.argv[2]);
const settings = readSettings(process.env);
const { app, stop } = await serve(settings, { name: 'baseline', port: 0, worker: false, prepare: () => undefined });
const doors = app.get(Doors);
const { passes } = app.get(SweepRegistry).get(order.sweep);
const pass = passes.find(({ name }) => name === order.pass)!.instance as Pass<unknown>;

const now = new Date();
const { sql, parameters } = await pass.discover({ now });
// Workspaces take turns, so that no two transactions wait for one lock.
const records = await query(
  settings.databaseUrl,
  `SELECT workspace_id::text, id::text FROM (${sql}) candidate
   ORDER BY row_number() OVER (PARTITION BY workspace_id), workspace_id LIMIT ${order.warmUp + order.count}`,
  parameters,
);
assert.equal(records.length, order.warmUp + order.count);

const { signal } = new AbortController();
const applyOne = ({ workspace_id: workspaceId, id }: { workspace_id: string; id: string }): Promise<void> =>
  doors.workspace(workspaceId, async (tx) => {
    const candidates = { workspaceId, ids: [id], now, signal, defer: () => assert.fail(`${id} was deferred`) };
    const prepared = await pass.prepare?.({ ...candidates, read: (work) => work(tx) });
    assert.equal(await pass.apply({ ...candidates, tx, prepared }), 1);
  });

await inParallel(records.slice(0, order.warmUp), OPEN_TRANSACTIONS, applyOne);
const pids = [...order.serverPids, process.pid];
const [cpuBefore, began] = [cpuSeconds(pids), performance.now()];
await inParallel(records.slice(order.warmUp), OPEN_TRANSACTIONS, applyOne);
console.log(
  JSON.stringify({
    seconds: (performance.now() - began) / 1000,
    cpuSeconds: cpuSeconds(pids) - cpuBefore,
    peakMegabytes: process.resourceUsage().maxRSS / 1024,
  }),
);
await stop();
