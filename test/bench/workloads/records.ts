import assert from 'node:assert/strict';
import { compare, figuresOf, median, type Figures } from '../results.ts';
import { query } from '../servers.ts';
import type { Client } from '../service/client.ts';
import { timeRequests } from '../service/requests.ts';
import { idOf, workspaces } from '../service/seeds.sql.ts';
import { seedDatabase, withService } from '../service/service.ts';
import type { Workload } from '../workload.ts';

const SIZES = { '10,000 records': 10_000, '1,000,000 records': 1_000_000 };
const LOAD = { count: 30, clients: 1 };
const PATH = '/v1/objects/contract/records';
const FIELDS = [
  { slot: 1, name: 'code', type: 'text' },
  { slot: 2, name: 'renewsOn', type: 'date' },
];
const OWNER = `${idOf('workspace', '0')}, ${idOf('type', '0')}`;

/** Ten records share a date at either size. The index is built after the rows, which is quicker. */
const seed = (count: number): string => `
  ${workspaces(1)}
  INSERT INTO metadata.object_types VALUES (${OWNER}, 'contract', 1, 2, '${JSON.stringify(FIELDS)}', '[]', NULL, now(), now());
  INSERT INTO metadata.records SELECT ${OWNER}, ${idOf('record', 'n')}, 1, 1, now(), now(),
    jsonb_build_object('1', 'c-' || n, '2', date '2030-01-01' + n % ${count / 10}), '{}'
  FROM generate_series(0, ${count - 1}) n;
  DROP INDEX metadata.record_keys_in_order;
  INSERT INTO metadata.record_keys SELECT workspace_id, type_id, id, key::integer, false, value
  FROM metadata.records, jsonb_each_text(data);
  CREATE INDEX record_keys_in_order ON metadata.record_keys (workspace_id, type_id, slot, key, record_id);`;

function callsOf(client: Client, ids: string[]): Record<string, (index: number) => Promise<unknown>> {
  let made = 0;
  const list = async (search: string, count: number) =>
    assert.equal((await client.get<{ data: unknown[] }>(`${PATH}?${search}`)).data.length, count);
  const json = { 'content-type': 'application/json' };
  return {
    read: (n) => client.get(`${PATH}/${ids[n]}`),
    'filter-equal': (n) => list(`filter=code:eq:c-${n * 97}`, 1),
    'filter-range': () => list('filter=renewsOn:gte:2031-01-01', 100),
    'filter-narrow-sorted': () => list('filter=renewsOn:eq:2031-01-01&sort=-code', 10),
    'filter-two-broad': () => list('filter=code:prefix:c-&filter=renewsOn:gte:2031-01-01&sort=-renewsOn', 100),
    create: () => client.post(PATH, { values: { code: `new-${made++}`, renewsOn: '2029-01-01' } }),
    change: () =>
      client.send(
        'PATCH',
        `${PATH}/${ids.pop()}`,
        JSON.stringify({ version: 1, values: { code: `new-${made++}` } }),
        json,
      ),
  };
}

const workload: Workload = async ({ servers, rounds }, name) => {
  const figures: Record<string, Record<string, Figures>> = {};
  for (const [size, count] of Object.entries(SIZES)) {
    await withService(servers, await seedDatabase(servers, `records_${count}`, seed(count)), async (service) => {
      const some = await query(service.databaseUrl, 'SELECT workspace_id, id FROM metadata.records LIMIT 5000');
      const client = await service.clientOf(some[0].workspace_id);
      for (const [call, send] of Object.entries(
        callsOf(
          client,
          some.map(({ id }) => id),
        ),
      )) {
        const samples = [];
        await timeRequests(service, LOAD, send);
        while (samples.length < rounds) samples.push(await timeRequests(service, LOAD, send));
        (figures[call] ??= {})[size] = figuresOf(samples, ({ latencies }) => median(latencies));
      }
    });
  }
  const [small, large] = Object.keys(SIZES);
  return Object.entries(figures).map(([call, sides]) => compare(`${name}-${call}`, 'ms', 1 / 2, sides, large, [small]));
};

export const records: Record<string, Workload> = { records: workload };
