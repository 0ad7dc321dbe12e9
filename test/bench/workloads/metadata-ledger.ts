import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { toCursor } from '../../../dist/libs/metadata/src/ledger/cursor.js';
import { compare, figuresOf, median } from '../results.ts';
import type { Sample } from '../round.ts';
import { query } from '../servers.ts';
import { timeRequests } from '../service/requests.ts';
import { seedDatabase, withService, type Service } from '../service/service.ts';
import { drainSweep } from '../service/sweeps.ts';
import { alternate, mapValues, type Workload } from '../workload.ts';
import { FIRST_WORKSPACE, unreadEvents, youngLedger } from './metadata.sql.ts';

const SIZES = { '10,000 events': 10_000, '1,000,000 events': 1_000_000 };
const REQUESTS = { count: 200, clients: 1 };
const REMOVED = 10_000;

interface Page {
  data: unknown[];
  nextCursor: string;
}

type Timings = Record<string, Sample>;

async function timeOperations(service: Service, size: number): Promise<Timings> {
  const [{ id: workspaceId }] = await query(service.databaseUrl, FIRST_WORKSPACE);
  const [{ removals }] = await query(service.databaseUrl, 'SELECT removals FROM metadata.ledger_heads');
  const shop = await service.clientOf(workspaceId);
  const append = () => shop.post('/v1/products', { sku: randomUUID(), name: 'Pen', price: 100, currency: 'EUR' });
  async function read(search: string, expected?: number): Promise<string> {
    const { data, nextCursor } = await shop.get<Page>(`/v1/events?${search}`);
    if (expected !== undefined) assert.equal(data.length, expected);
    return nextCursor;
  }
  const cursorAt = (position: number): string => toCursor({ workspaceId, position, removals });
  let end = await read('type=none', 0);
  const operations: Record<string, (index: number) => Promise<unknown>> = {
    'append-and-follow': async () => {
      await append();
      end = await read(`cursor=${end}`, 1);
    },
    append,
    'read-page': (index) => read(`limit=100&cursor=${cursorAt((index * 104_729) % (size - 100))}`, 100),
    'read-rare-type': () => read('limit=100&type=rare', 100),
  };
  const timings: Timings = {};
  for (const [name, send] of Object.entries(operations)) {
    await timeRequests(service, { ...REQUESTS, count: 50 }, send);
    const { latencies, ...cost } = await timeRequests(service, REQUESTS, send);
    timings[name] = { ...cost, seconds: median(latencies) / 1000 };
  }

  await query(service.databaseUrl, unreadEvents(REMOVED, '100 days'));
  const sweep = await drainSweep(service, 'metadata.ledger');
  assert.equal(sweep.runs[0][0].changed, REMOVED);
  return { ...timings, 'remove-10000': sweep };
}

/** The same work on a small ledger and on one a hundred times its size. */
export const ledgerSizes: Workload = async ({ servers, rounds }, name) => {
  const urls: Record<number, string> = {};
  for (const size of Object.values(SIZES))
    urls[size] = await seedDatabase(servers, `ledger_${size}`, youngLedger(size));
  const round = (size: number) => async () => {
    const timings = await withService(servers, urls[size], (service) => timeOperations(service, size));
    return { ...timings.append, timings };
  };
  const samples = (await alternate(rounds, mapValues(SIZES, round))) as Record<
    string,
    (Sample & { timings: Timings })[]
  >;
  const [small, large] = Object.keys(SIZES);
  return Object.keys(samples[small][0].timings).map((operation) => {
    const figures = mapValues(samples, (own) =>
      figuresOf(
        own.map(({ timings }) => timings[operation]),
        ({ seconds }) => seconds * 1000,
      ),
    );
    return compare(`${name}-${operation}`, 'ms', 1 / 2, figures, large, [small]);
  });
};
