import assert from 'node:assert/strict';
import { setTimeout as wait } from 'node:timers/promises';
import { compare, figuresOf, percentile } from '../results.ts';
import type { Sample } from '../round.ts';
import { cpuSeconds, query, type Servers } from '../servers.ts';
import { Client } from '../service/client.ts';
import { ADMIN_KEY, environmentOf, startProcess, type ServiceProcess } from '../service/processes.ts';
import { seedDatabase } from '../service/service.ts';
import { mapValues, type Workload } from '../workload.ts';

export const SUBSCRIPTIONS = 100_000;
const HEADER =
  'ref;customer ref;customer name;currency;description;quantity;unit price;tax rate;interval;start;time zone;auto issue';
const ZONES = ['UTC', 'Europe/Berlin', 'Europe/Helsinki', 'Asia/Tokyo'];
const PROBE_PAUSE = 50;

/** Monthly subscriptions that began on the first of many months, with only this month's period left to bill. */
function fileOf(count: number): string {
  const now = new Date();
  const firstOf = (monthsAgo: number): string =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - monthsAgo)).toJSON().slice(0, 10);
  const rows = Array.from({ length: count }, (_, n) => {
    const price = `${10 + (n % 990)},${10 + (n % 89)}`;
    return `S-${n};C-${n};Customer ${n};EUR;Seats;${1 + (n % 7)};${price};19%;monthly;${firstOf(n % 36)};${ZONES[(n % 7) % 4]};yes;${firstOf(0)}`;
  });
  return [`${HEADER};bill from`, ...rows].join('\r\n');
}

interface ImportSample extends Sample {
  /** Of another workspace's requests meanwhile, in milliseconds. */
  latencies: number[];
}

async function newWorkspace({ url }: ServiceProcess): Promise<Client> {
  const { apiKey } = await new Client(url, ADMIN_KEY).post<{ apiKey: string }>('/v1/admin/workspaces', {
    name: 'Firm',
  });
  return new Client(url, apiKey);
}

async function timeImports(servers: Servers, api: ServiceProcess, workspaces: number): Promise<ImportSample> {
  const each = SUBSCRIPTIONS / workspaces;
  const file = fileOf(each);
  const bystander = await newWorkspace(api);
  const latencies: number[] = [];
  let isImporting = true;
  async function probe(): Promise<void> {
    for (; isImporting; await wait(PROBE_PAUSE)) {
      const sentAt = performance.now();
      await bystander.get('/v1/books/subscriptions');
      latencies.push(performance.now() - sentAt);
    }
  }
  async function importAll(): Promise<void> {
    for (let n = 0; n < workspaces; n++) {
      const firm = await newWorkspace(api);
      const report = await firm.send<{ created: number }>('POST', '/v1/books/subscriptions/import', file, {
        'content-type': 'text/csv',
      });
      assert.equal(report.created, each);
    }
    isImporting = false;
  }
  const pids = [...servers.pids, api.pid];
  const [cpuBefore, began] = [cpuSeconds(pids), performance.now()];
  await Promise.all([importAll(), probe()]);
  const seconds = (performance.now() - began) / 1000;
  return { seconds, cpuSeconds: cpuSeconds(pids) - cpuBefore, peakMegabytes: api.peakMegabytes(), latencies };
}

interface Seeded {
  template: string;
  sample: ImportSample;
}

const seeded = new Map<number, Seeded>();

/** Imports through an api with no worker, so that every subscription is left due. Each database is made once. */
export async function seedSubscriptions(servers: Servers, workspaces: number): Promise<Seeded> {
  if (!seeded.has(workspaces)) {
    const template = `subscriptions_${workspaces}`;
    const databaseUrl = await seedDatabase(servers, template, '');
    const api = await startProcess('api', environmentOf(servers, databaseUrl));
    const sample = await timeImports(servers, api, workspaces).finally(() => api.stop());
    assert.equal((await query(databaseUrl, 'SELECT count(*)::int FROM books.subscriptions'))[0].count, SUBSCRIPTIONS);
    await query(databaseUrl, 'VACUUM ANALYZE');
    seeded.set(workspaces, { template, sample });
  }
  return seeded.get(workspaces)!;
}

export const importWorkload: Workload = async ({ servers }, name) => {
  const { sample } = await seedSubscriptions(servers, 1);
  const waits = mapValues({ median: 0.5, '99th': 0.99, longest: 1 }, (share) =>
    figuresOf([sample], ({ latencies }) => percentile(latencies, share)),
  );
  return [
    compare(name, 's', undefined, { tickwork: figuresOf([sample], ({ seconds }) => seconds) }, 'tickwork', []),
    compare(`${name}-other-requests`, 'ms', undefined, waits, '99th', []),
  ];
};
