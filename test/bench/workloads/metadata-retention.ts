import assert from 'node:assert/strict';
import { setTimeout as wait } from 'node:timers/promises';
import pg from 'pg';
import { compare, figuresOf, type Result } from '../results.ts';
import type { Sample } from '../round.ts';
import { cpuSeconds, query, type Servers } from '../servers.ts';
import { seedDatabase, withService, type Service } from '../service/service.ts';
import { drainSweep, secondsOf } from '../service/sweeps.ts';
import { alternate, type Workload } from '../workload.ts';
import { agedLedger, BARE_DELETE, FIRST_WORKSPACE, HELD, OLD } from './metadata.sql.ts';
import { WAITING_FOR_LOCKS, WHAT_IS_LEFT, YOUNG } from './metadata.sql.ts';

const BETWEEN_APPENDS = 100;

interface RetentionSample extends Sample {
  wholeSweep: number;
  slowestAppend: number;
}

/** Appends in the workspace that the sweep enters first, and so holds longest. Answers with the slowest's time. */
async function appendDuring(service: Service, sweep: () => Promise<unknown>): Promise<number> {
  const shop = await service.clientOf((await query(service.databaseUrl, FIRST_WORKSPACE))[0].id);
  const append = (n: number) => shop.post('/v1/products', { sku: `p${n}`, name: 'Pen', price: 100, currency: 'EUR' });
  await append(0);
  let [isSweeping, slowest] = [true, 0];
  async function keepAppending(): Promise<void> {
    for (let n = 1; isSweeping; n++) {
      const began = performance.now();
      const answered = append(n).then(() => (slowest = Math.max(slowest, performance.now() - began)));
      const isSlow = await Promise.race([answered.then(() => false), wait(BETWEEN_APPENDS, true)]);
      if (isSlow) assert.equal((await query(service.databaseUrl, WAITING_FOR_LOCKS))[0].count, 0, 'An append waits');
      await answered;
      await wait(BETWEEN_APPENDS);
    }
  }
  await Promise.all([sweep().finally(() => (isSweeping = false)), keepAppending()]);
  return slowest;
}

function sweep(servers: Servers, databaseUrl: string): Promise<RetentionSample> {
  return withService(servers, databaseUrl, async (service) => {
    let sample!: Awaited<ReturnType<typeof drainSweep>>;
    const slowestAppend = await appendDuring(service, async () => {
      sample = await drainSweep(service, 'metadata.ledger');
    });
    const [[removal]] = sample.runs;
    assert.deepEqual([removal.changed, sample.runs.flat().filter(({ error }) => error)], [OLD, []]);
    return { ...sample, seconds: secondsOf([[removal]]), wholeSweep: sample.seconds, slowestAppend };
  });
}

async function bareDelete(servers: Servers, databaseUrl: string): Promise<Sample> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  const [cpuBefore, began] = [cpuSeconds(servers.pids), performance.now()];
  await client.query(BARE_DELETE, [new Date(Date.now() - 90 * 86_400_000)]);
  const sample = { seconds: (performance.now() - began) / 1000, cpuSeconds: cpuSeconds(servers.pids) - cpuBefore };
  await client.end();
  return { ...sample, peakMegabytes: 0 };
}

export function retention(layout: 'mingled' | 'grouped'): Workload {
  return async ({ servers, rounds, oursOnly }, name): Promise<Result[]> => {
    await seedDatabase(servers, 'seeded', agedLedger(layout));
    const round = (remove: typeof bareDelete) => async () => {
      const databaseUrl = await servers.freshDatabase('round', 'seeded');
      const sample = await remove(servers, databaseUrl);
      assert.deepEqual((await query(databaseUrl, WHAT_IS_LEFT))[0], { events: YOUNG, old: HELD, held: HELD });
      return sample;
    };
    const samples = await alternate(rounds, { tickwork: round(sweep), ...(!oursOnly && { bare: round(bareDelete) }) });
    const ours = (valueOf: (sample: RetentionSample) => number) =>
      figuresOf(samples.tickwork, (sample) => valueOf(sample as RetentionSample));
    const figures = {
      tickwork: ours(({ seconds }) => seconds),
      'with its notices': ours(({ wholeSweep }) => wholeSweep),
      ...(samples.bare && { 'a bare DELETE': figuresOf(samples.bare, ({ seconds }) => seconds) }),
    };
    const appends = { slowest: ours(({ slowestAppend }) => slowestAppend) };
    return [
      compare(name, 's', 1 / 1.5, figures, 'tickwork', ['a bare DELETE']),
      compare(`${name}-appends`, 'ms', undefined, appends, 'slowest', []),
    ];
  };
}
