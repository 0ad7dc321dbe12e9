import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as wait } from 'node:timers/promises';
import { runsOf, type Load, type SideName } from './loads.ts';
import { cpuSeconds, query, type Servers } from './servers.ts';
import type { Order, Report, Saving } from './side-process.ts';

const LONGEST_ROUND = 20 * 60_000;

/** A first guess at the milliseconds that saving one schedule takes. Each round corrects it. */
const SAVE_COST: Record<SideName, number> = { tickwork: 0.07, 'graphile-worker': 0.05, bullmq: 0.55, 'pg-boss': 0.8 };
const leads = new Map<string, number>();

export interface Sample {
  seconds: number;
  cpuSeconds: number;
  peakMegabytes: number;
  redisMegabytes?: number;
  idleCpuSeconds?: number;
  starts?: [due: number, late: number][];
}

export interface RoundOptions {
  workers?: number;
  nodeFlags?: string[];
  template?: string;
  /** Seconds for which to measure the CPU that is used with nothing due, afterwards. */
  idle?: number;
  /** Called before the instant. Answers with its own clean-up. */
  meanwhile?: (databaseUrl: string) => Promise<() => Promise<void>>;
}

function launch(order: Order, execArgv: string[] = []) {
  const child = fork(new URL('side-process.ts', import.meta.url), [JSON.stringify(order)], {
    serialization: 'advanced',
    execArgv: [...process.execArgv, ...execArgv],
  });
  const exited = once(child, 'exit');
  const failure = exited.then(([code]) => Promise.reject(new Error(`${order.side} ended with code ${code}`)));
  failure.catch(() => undefined);
  const on = <Kind extends Report['kind']>(kind: Kind, listener: (report: Extract<Report, { kind: Kind }>) => void) =>
    child.on('message', (report: Report) => report.kind === kind && listener(report as never));
  return {
    child,
    on,
    failure,
    next: <Kind extends Report['kind']>(kind: Kind) =>
      Promise.race([failure, new Promise<Extract<Report, { kind: Kind }>>((resolve) => on(kind, resolve))]),
    async stop() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}

/** Saves the schedules, starts fresh workers, and times them from the instant until the last run is done. */
export async function runRound(
  servers: Servers,
  side: SideName,
  load: Load,
  options: RoundOptions = {},
): Promise<Sample> {
  const databaseUrl = await servers.freshDatabase('round', options.template);
  const key = JSON.stringify([side, load, options]);
  const began = Date.now();
  const instant = instantAfter(
    leads.get(key) ?? 4000 + load.count * SAVE_COST[side] * (load.timing === 'once' ? 0.3 : 1) + load.workspaces / 2,
  );
  const order = { side, load, instant, databaseUrl, redisUrl: servers.redisUrl };
  const saver = launch({ ...order, role: 'set-up' });
  await saver.next('saved').finally(saver.stop);
  if (!options.template) await query(databaseUrl, 'VACUUM ANALYZE');
  await query(databaseUrl, 'CHECKPOINT');
  const workers = Array.from({ length: options.workers ?? 1 }, () =>
    launch({ ...order, role: 'work' }, options.nodeFlags),
  );
  const cleanUp = await options.meanwhile?.(databaseUrl);
  let sampler: NodeJS.Timeout | undefined;
  try {
    let [left, lastAt, redisMegabytes] = [runsOf(load), 0, 0];
    const done = new Promise<void>((resolve) => {
      for (const worker of workers) {
        worker.on('progress', ({ finished, at }) => {
          lastAt = Math.max(lastAt, at);
          if ((left -= finished) <= 0) resolve();
        });
      }
    });
    await Promise.all(workers.map((worker) => worker.next('ready')));
    // pg-boss reads all its schedules when it starts, which must not fall into its time.
    const settling = side === 'pg-boss' && load.timing !== 'once' ? load.count * 0.15 : 0;
    const needed = Date.now() - began + settling;
    leads.set(key, needed * 1.15 + 700);
    if (!load.behind && began + needed > instant - 200)
      return await Promise.all(workers.map((worker) => worker.stop())).then(() =>
        runRound(servers, side, load, options),
      );
    if (!load.behind) await wait(instant - Date.now() - 20);

    // Work that is behind is due at once, so its time starts with its worker.
    const start = load.behind ? Date.now() : instant;
    const pids = [...servers.pids, ...workers.map(({ child }) => child.pid!)];
    const cpuBefore = cpuSeconds(pids);
    sampler = setInterval(
      () =>
        void servers
          .redisInfo('used_memory')
          .then((bytes) => (redisMegabytes = Math.max(redisMegabytes, Number(bytes) / 2 ** 20))),
      250,
    );
    const tooLong = wait(LONGEST_ROUND, undefined, { ref: false }).then(() =>
      assert.fail(`${side} has ${left} runs left`),
    );
    await Promise.race([done, tooLong, ...workers.map(({ failure }) => failure)]);
    const sample: Sample = {
      seconds: (lastAt - start) / 1000,
      cpuSeconds: cpuSeconds(pids) - cpuBefore,
      peakMegabytes: 0,
      redisMegabytes,
    };
    clearInterval(sampler);
    if (options.idle) sample.idleCpuSeconds = await idleCpu(databaseUrl, pids, options.idle);

    const summaries = await Promise.all(
      workers.map((worker) => (worker.child.send('summary'), worker.next('summary'))),
    );
    sample.starts = summaries.flatMap(({ starts }) => starts);
    sample.peakMegabytes = Math.max(...summaries.map(({ peakMegabytes }) => peakMegabytes));
    assert.ok(
      sample.starts.every(([, late]) => late > -50),
      `${side} ran something early`,
    );
    await checkEffects(databaseUrl, side, load, summaries[0]);
    return sample;
  } finally {
    clearInterval(sampler);
    await cleanUp?.();
    await Promise.all(workers.map((worker) => worker.stop()));
  }
}

export async function runSaveRound(servers: Servers, side: SideName, load: Load, role: Saving): Promise<Sample> {
  const databaseUrl = await servers.freshDatabase();
  const saver = launch({ side, load, role, databaseUrl, redisUrl: servers.redisUrl, instant: instantAfter(3_600_000) });
  try {
    const saved = saver.next('saved');
    await saver.next('ready');
    const pids = [...servers.pids, saver.child.pid!];
    const cpuBefore = cpuSeconds(pids);
    const { seconds, peakMegabytes } = await saved;
    const sample = { seconds, peakMegabytes, cpuSeconds: cpuSeconds(pids) - cpuBefore };
    const table = side === 'tickwork' ? 'tickwork.schedules' : 'pgboss.schedule';
    assert.deepEqual(await query(databaseUrl, `SELECT count(*)::integer FROM ${table}`), [{ count: load.count }]);
    return sample;
  } finally {
    await saver.stop();
  }
}

/** A whole second that is not the last or first of its minute, where pg-boss would fall back to its 30-second pass. */
function instantAfter(ms: number): number {
  let second = Math.ceil((Date.now() + ms) / 1000);
  while (second % 60 === 0 || second % 60 === 59) second++;
  return second * 1000;
}

async function idleCpu(databaseUrl: string, pids: number[], seconds: number): Promise<number> {
  await query(databaseUrl, 'VACUUM ANALYZE effects, tickwork.schedules, tickwork.runs');
  await query(databaseUrl, 'CHECKPOINT');
  const before = cpuSeconds(pids);
  await wait(seconds * 1000);
  return cpuSeconds(pids) - before;
}

async function checkEffects(
  databaseUrl: string,
  side: SideName,
  load: Load,
  { calls, distinct }: { calls: number; distinct: number },
): Promise<void> {
  const message = `${side} lost or doubled an effect`;
  if (load.work === 'slow')
    return assert.deepEqual({ calls, distinct }, { calls: load.count, distinct: load.count }, message);
  const counts = await query(
    databaseUrl,
    'SELECT times::integer, count(*)::integer FROM (SELECT count(*) AS times FROM effects GROUP BY index) each GROUP BY times',
  );
  assert.deepEqual(counts, [{ times: load.occurrences ?? 1, count: load.count }], message);
}
