import { randomBytes } from 'node:crypto';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { Doors } from 'tickwork/tenancy';
import { DataSource } from 'typeorm';
import { migrate, migrations, pendingMigrations } from '#migrations';
import { createEmptyDatabase } from '../support/database.js';

const names = migrations.map((migration) => new migration().name);

let database;
beforeEach(async () => (database = await createEmptyDatabase()));
afterEach(() => database.drop());

it('applies each migration once when several processes migrate at once', async () => {
  expect(await pendingMigrations(database.dataSource.manager)).toEqual(names);
  const applied = await Promise.all([1, 2, 3, 4].map(() => migrate(database.url)));
  expect(applied.flat()).toEqual(names);
  expect(await new Doors(database.dataSource).system(pendingMigrations)).toEqual([]);
  expect(await database.dataSource.query(`SELECT FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
});

it('applies nothing if one migration fails', async () => {
  await database.dataSource.query('CREATE SCHEMA tickwork; CREATE TABLE tickwork.runs ()');
  await expect(migrate(database.url)).rejects.toThrow(/"runs" already exists/);
  expect(await database.dataSource.query(`SELECT FROM pg_namespace WHERE nspname = 'tenancy'`)).toEqual([]);
  expect(await pendingMigrations(database.dataSource.manager)).toEqual(names);
});

it('works for an owner that is no superuser', async () => {
  const url = new URL(database.url);
  url.username = `owner_${randomBytes(6).toString('hex')}`;
  url.password = randomBytes(12).toString('hex');
  await database.dataSource.query(`
    CREATE ROLE ${url.username} LOGIN CREATEROLE PASSWORD '${url.password}';
    ALTER DATABASE ${url.pathname.slice(1)} OWNER TO ${url.username}`);
  // From PostgreSQL 16 on, joining roles that another owner has made takes this option.
  const [{ server_version_num: version }] = await database.dataSource.query('SHOW server_version_num');
  if (version >= 160_000) {
    await database.dataSource.query(`GRANT tickwork_workspace, tickwork_discovery, tickwork_system
      TO ${url.username} WITH ADMIN TRUE, SET FALSE, INHERIT FALSE`);
  }
  const owner = await new DataSource({ type: 'postgres', url: url.href }).initialize();
  try {
    expect(await migrate(url.href)).toEqual(names);
    const doors = new Doors(owner);
    const [{ id }] = await doors.system((tx) =>
      tx.query(
        `INSERT INTO tenancy.workspaces SELECT gen_random_uuid(), name, now() FROM unnest('{A,B}'::text[]) name RETURNING id`,
      ),
    );
    expect(await doors.workspace(id, (tx) => tx.query('SELECT name FROM tenancy.workspaces'))).toEqual([{ name: 'A' }]);
  } finally {
    await owner.destroy();
    await database.dataSource.query(`
      REASSIGN OWNED BY ${url.username} TO CURRENT_USER; DROP OWNED BY ${url.username}; DROP ROLE ${url.username}`);
  }
});
