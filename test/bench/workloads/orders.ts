import assert from 'node:assert/strict';
import { compare, figuresOf, median } from '../results.ts';
import type { Sample } from '../round.ts';
import { query, type Servers } from '../servers.ts';
import { requestFigures, timeRequests, type RequestSample } from '../service/requests.ts';
import { seedDatabase, withService, type Service } from '../service/service.ts';
import { applyRecordByRecord, drainSweep, runSweep, secondsOf, type SweepSample } from '../service/sweeps.ts';
import { alternate, mapValues, type Workload } from '../workload.ts';
import { abandonedCheckouts, faults, lapsedEntitlements, settledRecords } from './orders.sql.ts';
import { FIRST_SHOP, OUTCOME, PRICE, SHOPS } from './orders.sql.ts';

const ABANDONED = 100_000;
/** The baseline is too slow to do all of them in each round. */
const BASELINE = { sweep: 'orders', pass: 'expire-checkouts', warmUp: 2000, count: 10_000 };
const IDLE_RUNS = { warmUp: 2, timed: 5 };
const FAILING = 5000;
const HEALTHY = { checkouts: 20_000, entitlements: 5000 };

async function checkOutcome(databaseUrl: string, checkouts: number, entitlements = 0): Promise<void> {
  assert.deepEqual((await query(databaseUrl, OUTCOME))[0], {
    expiredCheckouts: checkouts,
    expiredEntitlements: entitlements,
    entitlementEvents: entitlements,
    wrongEvents: 0,
    wrongProducts: 0,
  });
}

const drain = (servers: Servers, databaseUrl: string): Promise<SweepSample> =>
  withService(servers, databaseUrl, (service) => drainSweep(service, 'orders'));

const expiry: Workload = async ({ servers, rounds, oursOnly }, name) => {
  await seedDatabase(servers, 'seeded', SHOPS + abandonedCheckouts(ABANDONED));
  async function tickwork(): Promise<Sample> {
    const databaseUrl = await servers.freshDatabase('round', 'seeded');
    const sample = await drain(servers, databaseUrl);
    await checkOutcome(databaseUrl, ABANDONED);
    return sample;
  }
  async function recordByRecord(): Promise<Sample> {
    const databaseUrl = await servers.freshDatabase('round', 'seeded');
    const sample = await applyRecordByRecord(servers, databaseUrl, BASELINE);
    await checkOutcome(databaseUrl, BASELINE.warmUp + BASELINE.count);
    const scale = ABANDONED / BASELINE.count;
    return { ...sample, seconds: sample.seconds * scale, cpuSeconds: sample.cpuSeconds * scale };
  }
  const baseline = 'a transaction a record';
  const samples = await alternate(rounds, oursOnly ? { tickwork } : { tickwork, [baseline]: recordByRecord });
  const figures = mapValues(samples, (own) => figuresOf(own, ({ seconds }) => seconds));
  return [compare(name, 's', 10, figures, 'tickwork', [baseline])];
};

const settled = new Map<number, Promise<string>>();

/** Seeded once, since idle sweeps change nothing and the routes add only checkouts that are not yet due. */
function settledDatabase(servers: Servers, count: number): Promise<string> {
  if (!settled.has(count)) settled.set(count, seedDatabase(servers, `settled_${count}`, SHOPS + settledRecords(count)));
  return settled.get(count)!;
}

async function timeIdleRuns(service: Service): Promise<Sample> {
  for (let run = 0; run < IDLE_RUNS.warmUp; run++) await runSweep(service, 'orders');
  const cost = service.meter('worker');
  const times: number[] = [];
  while (times.length < IDLE_RUNS.timed) {
    const passes = await runSweep(service, 'orders');
    assert.ok(
      passes.every(({ found, error }) => found === 0 && error === null),
      `The sweep was not idle: ${JSON.stringify(passes)}`,
    );
    times.push(secondsOf([passes]));
  }
  return { seconds: median(times), ...cost() };
}

const idle: Workload = async ({ servers, rounds }, name) => {
  const round = (count: number) => async () =>
    withService(servers, await settledDatabase(servers, count), timeIdleRuns);
  const samples = await alternate(rounds, { '10,000 settled': round(10_000), '1,000,000 settled': round(1_000_000) });
  const figures = mapValues(samples, (own) => figuresOf(own, ({ seconds }) => seconds * 1000));
  return [compare(name, 'ms', 1 / 2, figures, '1,000,000 settled', ['10,000 settled'])];
};

function checkFailures({ runs }: SweepSample): void {
  for (const [first] of runs) assert.match(first.error ?? '', /permission denied/);
  assert.ok(runs.flat().reduce((sum, { failed }) => sum + failed, 0) >= FAILING, 'Some faulty records were not tried');
}

const failures: Workload = async ({ servers, rounds }, name) => {
  const all = FAILING + HEALTHY.checkouts;
  await seedDatabase(servers, 'seeded', SHOPS + abandonedCheckouts(all) + lapsedEntitlements(HEALTHY.entitlements));
  const round = (hasFaults: boolean) => async () => {
    const databaseUrl = await servers.freshDatabase('round', 'seeded');
    if (hasFaults) await query(databaseUrl, faults(FAILING));
    const sample = await drain(servers, databaseUrl);
    await checkOutcome(databaseUrl, hasFaults ? HEALTHY.checkouts : all, HEALTHY.entitlements);
    if (hasFaults) checkFailures(sample);
    return sample;
  };
  const samples = await alternate(rounds, { 'with faults': round(true), 'without faults': round(false) });
  const figures = mapValues(samples, (own) => figuresOf(own, ({ seconds }) => seconds));
  return [compare(name, 's', undefined, figures, 'with faults', ['without faults'])];
};

async function routesOf(service: Service): Promise<Record<string, (index: number) => Promise<void>>> {
  const [{ id, products, customers }] = await query(service.databaseUrl, FIRST_SHOP);
  const shop = await service.clientOf(id);
  return {
    async checkout(index) {
      const items = [index, index + 1].map((n) => ({ productId: products[n % products.length], quantity: 1 }));
      const { total } = await shop.post<{ total: number }>('/v1/checkouts', { customerRef: `buyer-${index}`, items });
      assert.equal(total, 2 * PRICE);
    },
    async 'entitlement-check'(index) {
      const path = `/v1/entitlements/check?customerRef=${customers[index % customers.length]}&key=pro`;
      assert.equal((await shop.get<{ active: boolean }>(path)).active, true);
    },
  };
}

const routes: Workload = async ({ servers, rounds }, name) =>
  withService(servers, await settledDatabase(servers, 1_000_000), async (service) => {
    const results = [];
    for (const [route, send] of Object.entries(await routesOf(service))) {
      await timeRequests(service, { count: 1000, clients: 16 }, send);
      const alone: RequestSample[] = [];
      const together: RequestSample[] = [];
      for (let round = 0; round < rounds; round++) {
        alone.push(await timeRequests(service, { count: 500, clients: 1 }, send));
        together.push(await timeRequests(service, { count: 1500, clients: 16 }, send));
      }
      results.push(compare(`${name}-${route}`, 'ms', undefined, requestFigures(alone, together), 'alone, median', []));
    }
    return results;
  });

export const orders: Record<string, Workload> = {
  'orders-expiry': expiry,
  'orders-idle': idle,
  'orders-failures': failures,
  'orders-routes': routes,
};
