import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { setTimeout as wait } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { PassReport, SweepRun } from '../../../dist/libs/scheduling/src/index.js';
import type { Sample } from '../round.ts';
import type { Servers } from '../servers.ts';
import { environmentOf } from './processes.ts';
import type { Service } from './service.ts';

const LONGEST_RUN = 15 * 60_000;
const MOST_RUNS = 50;
const POLL = 100;

export interface SweepSample extends Sample {
  /** Each run's reports. */
  runs: PassReport[][];
}

/** Starts a sweep over REST, and waits until it has succeeded or failed. */
export async function runSweep({ admin }: Service, name: string): Promise<PassReport[]> {
  const { id } = await admin.post<SweepRun>(`/v1/admin/sweeps/${name}/run`);
  for (const deadline = Date.now() + LONGEST_RUN; Date.now() < deadline; await wait(POLL)) {
    const { data } = await admin.get<{ data: SweepRun[] }>(`/v1/admin/sweeps/${name}/runs?limit=2`);
    const run = data.find((each) => each.id === id);
    if (!run || run.state === 'queued' || run.state === 'running') continue;
    assert.ok(run.passes.length > 0, `The sweep ${name} ran no pass: ${run.reason}`);
    return run.passes;
  }
  assert.fail(`The sweep ${name} did not end`);
}

/** The time that the passes took by their own reports, which leave out the wait for a tick. */
export function secondsOf(runs: PassReport[][]): number {
  return runs.flat().reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
}

/** Runs a sweep again and again, until each pass that works has finished within its budget. */
export async function drainSweep(service: Service, name: string): Promise<SweepSample> {
  const cost = service.meter('worker');
  const runs: PassReport[][] = [];
  do {
    assert.ok(runs.length < MOST_RUNS, `The sweep ${name} has work left after ${MOST_RUNS} runs`);
    runs.push(await runSweep(service, name));
  } while (runs.at(-1)!.some(({ moreLeft, error }) => moreLeft && error === null));
  return { seconds: secondsOf(runs), ...cost(), runs };
}

export interface RecordByRecord {
  sweep: string;
  pass: string;
  /** How many records to apply before the timing starts. */
  warmUp: number;
  count: number;
}

/** Times a pass's own code at one transaction a record, in a process of its own. */
export async function applyRecordByRecord(
  servers: Servers,
  databaseUrl: string,
  order: RecordByRecord,
): Promise<Sample> {
  const program = fileURLToPath(new URL('record-by-record.ts', import.meta.url));
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [...process.execArgv, program, JSON.stringify({ ...order, serverPids: servers.pids })],
    { env: { ...environmentOf(servers, databaseUrl), TICKWORK_LOG_LEVEL: 'silent' } },
  );
  return JSON.parse(stdout);
}
