import pg from 'pg';
import { HEAP_FLAG } from '../../../dist/libs/runtime/src/process/heap.js';
import { compare, figuresOf, median } from '../results.ts';
import { runRound, type Sample } from '../round.ts';
import { query } from '../servers.ts';
import { alternate, mapValues, type Workload } from '../workload.ts';
import { BURST } from './against-peers.ts';

const CROWD = `
  INSERT INTO tickwork.schedules (id, workspace_id, owner_type, owner_id, handler, key, timing, payload, jitter_ms, next_run_at, wake_at, created_at, updated_at)
  SELECT (lpad(to_hex(1700000000000 + n), 12, '0') || left(md5(n::text), 20))::uuid, '00000000-0000-4000-8000-' || lpad((n % 1000)::text, 12, '0'),
    'record', 'idle' || n, 'first', '', '{"kind": "cron", "expression": "0 0 1 * *", "timeZone": "UTC"}', '{"index": 0}', 0, next, next, now(), now()
  FROM generate_series(1, 1000000) n, LATERAL (SELECT now() + interval '1 day' + n * interval '1 second' AS next) due;
  INSERT INTO tickwork.runs (id, schedule_id, due_at, stage, queued_at, started_at, finished_at, closed_at, workspace_id, handler, owner_type, owner_id, origin, payload)
  SELECT (lpad(to_hex((extract(epoch FROM due) * 1000)::bigint), 12, '0') || right(replace(s.id::text, '-', ''), 20))::uuid,
    s.id, due, 'succeeded', due, due, due, due, workspace_id, handler, owner_type, owner_id, 'timing', payload
  FROM generate_series(5, 1, -1) days, tickwork.schedules s, LATERAL (SELECT now() - days * interval '1 day' AS due) past`;

const figures = (samples: Record<string, Sample[]>, valueOf: (sample: Sample, name: string) => number) =>
  mapValues(samples, (own, name) => figuresOf(own, (sample) => valueOf(sample, name)));

const growth: Workload = async ({ servers, rounds }, name) => {
  const counts: Record<string, number> = { '20,000 due': 20_000, '200,000 due': 200_000 };
  const samples = await alternate(
    rounds,
    mapValues(counts, (count) => () => runRound(servers, 'tickwork', { ...BURST, count })),
  );
  const perRun = figures(samples, ({ seconds }, size) => (seconds * 1e6) / counts[size]);
  return [compare(name, 'µs a run', 1 / 1.3, perRun, '200,000 due', ['20,000 due'])];
};

const crowded: Workload = async ({ servers, rounds }, name) => {
  const crowdUrl = await servers.freshDatabase('crowd');
  await query(crowdUrl, CROWD);
  await query(crowdUrl, 'VACUUM ANALYZE');
  const templates = { empty: undefined, crowded: 'crowd' };
  const samples = await alternate(
    rounds,
    mapValues(templates, (template) => () => runRound(servers, 'tickwork', BURST, { template, idle: 10 })),
  );
  await servers.freshDatabase('crowd');
  return [
    compare(
      `${name}-burst`,
      's',
      1 / 1.5,
      figures(samples, ({ seconds }) => seconds),
      'crowded',
      ['empty'],
    ),
    compare(
      `${name}-idle`,
      'CPU ms a tick',
      1 / 1.5,
      figures(samples, ({ idleCpuSeconds }) => idleCpuSeconds! * 100),
      'crowded',
      ['empty'],
    ),
  ];
};

const million: Workload = async ({ servers }, name) => {
  const round = (count: number, nodeFlags?: string[]) => () =>
    runRound(servers, 'tickwork', { ...BURST, count }, { nodeFlags });
  const samples = await alternate(1, {
    '20,000 due': round(20_000),
    '1,000,000 due': round(1_000_000),
    'with the heap flag': round(1_000_000, [HEAP_FLAG]),
  });
  const memory = {
    ...figures(samples, ({ peakMegabytes }) => peakMegabytes),
    limit: { value: 300, rounds: [], cpuSeconds: 0, peakMegabytes: 300 },
  };
  return [
    compare(`${name}-library`, 'MB', 1, memory, '1,000,000 due', ['limit']),
    compare(`${name}-with-flag`, 'MB', 1, memory, 'with the heap flag', ['limit']),
    compare(
      `${name}-redis`,
      'MB',
      undefined,
      figures(samples, ({ redisMegabytes }) => redisMegabytes!),
      '1,000,000 due',
      ['20,000 due'],
    ),
  ];
};

const steadyState: Workload = async ({ servers }, name) => {
  const holdSnapshot = async (databaseUrl: string) => {
    const reader = new pg.Client(databaseUrl);
    await reader.connect();
    await reader.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM effects');
    return () => reader.end();
  };
  const load = {
    ...BURST,
    count: 6000,
    workspaces: 10,
    perSecond: 100,
    timing: 'every' as const,
    interval: 'PT1M',
    occurrences: 10,
  };
  const sample = await runRound(servers, 'tickwork', load, { meanwhile: holdSnapshot });
  const minute = (n: number) =>
    median(sample.starts!.filter(([due]) => Math.floor(due / 60_000) === n).map(([, late]) => late));
  const lateness = figures({ 'first minute': [sample], 'last minute': [sample] }, (_, part) =>
    minute(part === 'first minute' ? 0 : 9),
  );
  return [compare(name, 'ms', 1 / 2, lateness, 'last minute', ['first minute'])];
};

const fourWorkers: Workload = async ({ servers, rounds }, name) => {
  const round = (workers: number) => async () => {
    const meanwhile = async (databaseUrl: string) => async () => {
      const [{ deadlocks }] = await query(
        databaseUrl,
        'SELECT deadlocks::integer FROM pg_stat_database WHERE datname = current_database()',
      );
      if (deadlocks > 0) throw new Error(`${workers} workers met ${deadlocks} deadlocks`);
    };
    return runRound(servers, 'tickwork', { ...BURST, count: 100_000 }, { workers, meanwhile });
  };
  const samples = await alternate(rounds, { 'one worker': round(1), 'four workers': round(4) });
  return [
    compare(
      name,
      'CPU s',
      undefined,
      figures(samples, ({ cpuSeconds }) => cpuSeconds),
      'four workers',
      ['one worker'],
    ),
  ];
};

const catchUp: Workload = async ({ servers, rounds }, name) => {
  const load = {
    ...BURST,
    count: 1,
    workspaces: 1,
    timing: 'every' as const,
    interval: 'PT1S',
    occurrences: 10_000,
    behind: 20_000,
  };
  const samples = await alternate(rounds, { tickwork: () => runRound(servers, 'tickwork', load) });
  const perRun = figures(samples, ({ seconds }) => (seconds * 1000) / load.occurrences);
  const tick = { value: 1000, rounds: [], cpuSeconds: 0, peakMegabytes: 0 };
  return [compare(name, 'ms a run', undefined, { ...perRun, 'one tick': tick }, 'tickwork', ['one tick'])];
};

export const againstItself: Record<string, Workload> = {
  growth,
  crowded,
  million,
  'four-workers': fourWorkers,
  'catch-up': catchUp,
  'steady-state': steadyState,
};
