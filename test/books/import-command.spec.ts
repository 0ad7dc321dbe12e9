import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { launch } from '../commands/command.js';
import { startBusiness } from '../metadata/business.js';

const folder = mkdtempSync(join(tmpdir(), 'tickwork-import-'));
const file = join(folder, 'subscriptions.csv');
let business, firm;
beforeAll(async () => {
  business = await startBusiness('2027-01-15T12:00:00Z');
  firm = await business.workspace();
  writeFileSync(
    file,
    'ref,customerRef,customerName,currency,description,unitPrice,interval,start\nS1,c1,Acme,USD,Plan,5,monthly,01/02/2030',
  );
});
afterAll(() => {
  rmSync(folder, { recursive: true });
  return business.stop();
});

const run = (args, settings = {}) =>
  launch(process.execPath, ['dist/apps/cli/src/main.js', 'import', 'subscriptions', ...args], {
    ...{ TICKWORK_URL: firm.url, TICKWORK_API_KEY: firm.key },
    ...settings,
  }).ended;

it('refuses a file with 1, naming the flag that settles it, and imports it with that flag', async () => {
  expect(await run([file])).toEqual({ code: 1, output: expect.stringMatching(/Row 2, start: .* set --date-order/) });
  const dryRun = await run([file, '--date-order', 'dmy', '--dry-run', '--json', '--quiet']);
  expect(JSON.parse(dryRun.output)).toMatchObject({ dryRun: true, created: 1 });
  expect(await run([file, '--date-order', 'dmy'])).toEqual({
    code: 0,
    output: expect.stringMatching(/1 of 1 subscriptions\nImported. Rows: 1. New subscriptions: 1/),
  });
  expect(await firm.list('/v1/books/subscriptions')).toMatchObject([{ start: '2030-02-01T00:00:00' }]);
});

it.each([
  [[`${file}.missing`], {}, /cannot be read/],
  [[file, '--decimal', 'dot'], {}, /point, comma/],
  [[file], { TICKWORK_API_KEY: '' }, /TICKWORK_API_KEY/],
  [[file], { TICKWORK_API_KEY: 'wrong' }, /valid key/],
])('ends with 2 when it is called wrongly (%#)', async (args, settings, message) => {
  expect(await run(args, settings)).toEqual({ code: 2, output: expect.stringMatching(message) });
});

it('ends with 3 when the service is busy', async () => {
  const commit = await firm.uncommitted((tx) =>
    tx.query(`SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, [`books.import ${firm.id}`]),
  );
  const ended = await run([file]);
  await commit();
  expect(ended).toEqual({ code: 3, output: expect.stringContaining('Another import is running') });
});
