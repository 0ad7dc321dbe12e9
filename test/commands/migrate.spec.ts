import { expect, test } from '@jest/globals';
import { migrations } from '#migrations';
import { createEmptyDatabase } from '../support/database.js';
import { tickwork } from './command.js';

test('migrate applies each migration once, and needs no setting but DATABASE_URL', async () => {
  const { url, drop } = await createEmptyDatabase();

  const first = await tickwork('migrate', { DATABASE_URL: url }).ended;
  const second = await tickwork('migrate', { DATABASE_URL: url }).ended;
  await drop();

  expect(first.code).toBe(0);
  expect(first.output.match(/^Applied /gm)).toHaveLength(migrations.length);
  expect(second).toEqual({ code: 0, output: 'The database is up to date.\n' });
});

test('migrate says that the database is missing, without its password', async () => {
  const { url, drop } = await createEmptyDatabase();
  await drop();

  const { code, output } = await tickwork('migrate', { DATABASE_URL: url }).ended;

  expect(code).toBe(1);
  expect(output).toMatch(
    /^Tickwork stopped: The database at DATABASE_URL could not be migrated: database "\w+" does not exist\n$/,
  );
});

test.each(['migrate', 'api', 'worker'])('%s names DATABASE_URL when it is not set', async (name) => {
  expect(await tickwork(name).ended).toEqual({ code: 1, output: expect.stringContaining('DATABASE_URL') });
});
