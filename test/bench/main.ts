import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { print, type Result } from './results.ts';
import { startServers } from './servers.ts';
import { againstItself } from './workloads/against-itself.ts';
import { againstPeers } from './workloads/against-peers.ts';
import { billing } from './workloads/billing.ts';
import { metadata } from './workloads/metadata.ts';
import { orders } from './workloads/orders.ts';
import { records } from './workloads/records.ts';
import { reports } from './workloads/reports.ts';

const workloads = { ...againstPeers, ...againstItself, ...orders, ...records, ...reports, ...metadata, ...billing };

const USAGE = `Usage: npm run bench -- [WORKLOAD…] [--json FILE] [--rounds 3] [--quick] [--ours-only]
Workloads: ${Object.keys(workloads).join(', ')}`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: 'string' },
    rounds: { type: 'string', default: '3' },
    'ours-only': { type: 'boolean', default: false },
    quick: { type: 'boolean', default: false },
    help: { type: 'boolean' },
  },
});
const unknown = positionals.find((name) => !Object.hasOwn(workloads, name));
const mistake = unknown
  ? `There is no workload ${unknown}`
  : /^[1-9]\d*$/.test(values.rounds)
    ? ''
    : '--rounds must be a whole number from 1';
if (values.help || mistake) {
  console.log(`${mistake}\n${USAGE}`.trim());
  process.exit(mistake ? 2 : 0);
}

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
const servers = await startServers();
const machine = `${cpus().length} cores (${process.arch}), Node ${process.versions.node}, ${servers.versions}`;
console.log(machine);
const session = { servers, rounds: Number(values.rounds), quick: values.quick, oursOnly: values['ours-only'] };
const results: Result[] = [];
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(workloads)) {
    for (const result of await workloads[name](session, name)) {
      print(result);
      results.push(result);
    }
    // After each workload, so that a run that is cut short keeps what it has.
    if (values.json) writeFileSync(values.json, `${JSON.stringify({ machine, results }, null, 2)}\n`);
  }
} finally {
  await servers.stop();
}
