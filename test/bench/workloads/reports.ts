import assert from 'node:assert/strict';
import { compare, figuresOf, type Result } from '../results.ts';
import { query } from '../servers.ts';
import type { Client } from '../service/client.ts';
import { timeRequests } from '../service/requests.ts';
import { idOf, workspaces } from '../service/seeds.sql.ts';
import { seedDatabase, withService } from '../service/service.ts';
import type { Workload } from '../workload.ts';

const ENTRIES = 500_000;
const WORKSPACE = idOf('workspace', '0');
const PATH = '/v1/books/reports';
const LEDGER = 'account=1000&currency=USD';

/** Cheaper than `idOf`, which hashes. */
const numbered = (n: string): string => `lpad(to_hex(${n}), 32, '0')::uuid`;
const DATE = `date '2024-01-01' + n * 1096 / ${ENTRIES}`;

/** Three years of entries of two lines. Each debits account 1000, and credits one of 49 others. */
const SEED = `
  ${workspaces(1)}
  INSERT INTO books.accounts SELECT ${WORKSPACE}, ${numbered('n')}, 1000 + n, 'Account ' || n, 'asset',
    CASE n WHEN 0 THEN 'cash' END FROM generate_series(0, 49) n;
  INSERT INTO books.journal_entries SELECT ${WORKSPACE}, ${numbered('n')}, ${DATE}, 'USD', 'Payment of invoice ' || n,
    'payment', ${numbered('n')}, NULL, now() FROM generate_series(0, ${ENTRIES - 1}) n;
  INSERT INTO books.journal_lines (workspace_id, entry_id, account_id, amount, date, position, currency)
  SELECT ${WORKSPACE}, ${numbered('n')}, ${numbered('side * (1 + n % 49)')}, 1999 * (1 - 2 * side), ${DATE}, side + 1, 'USD'
  FROM (SELECT line / 2 AS n, line % 2 AS side FROM generate_series(0, ${2 * ENTRIES - 1}) line) lines;`;

function callsOf(client: Client, key: string): Record<string, () => Promise<void>> {
  const csv = async (path: string, lines: number) => {
    const answer = await fetch(`${client.url}${PATH}/${path}`, { headers: { authorization: `Bearer ${key}` } });
    assert.equal((await answer.text()).split('\r\n').length - 1, lines);
  };
  const page = async (search: string) =>
    assert.equal((await client.get<{ data: unknown[] }>(`${PATH}/account-ledger?${search}`)).data.length, 1000);
  return {
    'trial-balance-json': async () => {
      const { currencies } = await client.get<{ currencies: { debit: number }[] }>(`${PATH}/trial-balance`);
      assert.equal(currencies[0].debit, ENTRIES * 1999);
    },
    'trial-balance-csv': () => csv('trial-balance.csv', 52),
    'ledger-first-page': () => page(`${LEDGER}&limit=1000`),
    'ledger-last-month-page': () => page(`${LEDGER}&limit=1000&from=2026-12-01`),
    'ledger-csv': () => csv(`account-ledger.csv?${LEDGER}`, ENTRIES + 2),
  };
}

const workload: Workload = async ({ servers, rounds }, name) =>
  withService(servers, await seedDatabase(servers, 'reports', SEED), async (service) => {
    const [{ id }] = await query(service.databaseUrl, `SELECT ${WORKSPACE} AS id`);
    const client = await service.clientOf(id);
    const results: Result[] = [];
    for (const [call, send] of Object.entries(callsOf(client, client['key']))) {
      const samples = [];
      while (samples.length < rounds) samples.push(await timeRequests(service, { count: 1, clients: 1 }, send));
      const sides = { tickwork: figuresOf(samples, ({ seconds }) => seconds) };
      results.push(compare(`${name}-${call}`, 's', undefined, sides, 'tickwork', []));
    }
    return results;
  });

export const reports: Record<string, Workload> = { reports: workload };
