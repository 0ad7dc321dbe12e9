import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { createDatabase } from '../support/database.js';

const TABLES = `(
  SELECT c.oid, c.oid::regclass::text AS name, nspname AS schema, relrowsecurity AND relforcerowsecurity AS forced,
    (SELECT attnum FROM pg_attribute WHERE attrelid = c.oid AND attname = 'workspace_id') AS workspace_column
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm') AND nspname !~ '^(pg_|information_schema)') t`;

const may = (role, onColumns, onTable) =>
  `(has_any_column_privilege('${role}', t.oid, '${onColumns}') OR has_table_privilege('${role}', t.oid, '${onTable}'))`;

const reaches = (role) => may(role, 'SELECT, INSERT, UPDATE', 'DELETE, TRUNCATE');

// Each rule: the query that finds the tables that break it, and a change that breaks it.
const RULES = [
  [
    'whatever holds or is open to a workspace has forced row-level security',
    `SELECT name FROM ${TABLES} WHERE NOT forced
       AND (workspace_column IS NOT NULL OR ${reaches('tickwork_workspace')})`,
    'CREATE TABLE public.stray (workspace_id uuid); ALTER TABLE stray ENABLE ROW LEVEL SECURITY',
  ],
  [
    `every policy that admits a workspace asks which one it is`,
    `SELECT tablename AS name FROM pg_policies
     WHERE roles && '{tickwork_workspace, public}' AND permissive = 'PERMISSIVE'
       AND (qual !~ 'tickwork.workspace_id|current_workspace' OR with_check !~ 'tickwork.workspace_id|current_workspace')`,
    'CREATE TABLE public.stray (id int); CREATE POLICY everyone ON stray USING (true)',
  ],
  [
    'no workspace may truncate, which row-level security does not cover',
    `SELECT name FROM ${TABLES} WHERE has_table_privilege('tickwork_workspace', t.oid, 'TRUNCATE')`,
    'CREATE TABLE public.stray (id int); GRANT ALL ON stray TO tickwork_workspace',
  ],
  [
    'discovery cannot write',
    `SELECT name FROM ${TABLES} WHERE ${may('tickwork_discovery', 'INSERT, UPDATE', 'DELETE, TRUNCATE')}`,
    'CREATE TABLE public.stray (id int); GRANT UPDATE (id) ON stray TO tickwork_discovery',
  ],
  [
    'the system reaches no business table',
    `SELECT name FROM ${TABLES}
     WHERE schema NOT IN ('tenancy', 'tickwork', 'tickwork_migrations') AND ${reaches('tickwork_system')}`,
    'CREATE TABLE public.stray (id int); GRANT SELECT (id) ON stray TO tickwork_system',
  ],
  [
    'no foreign key of a business table can point into another workspace',
    `SELECT child.name FROM pg_constraint
     JOIN (SELECT * FROM ${TABLES}) child ON child.oid = conrelid
     JOIN (SELECT * FROM ${TABLES}) parent ON parent.oid = confrelid
     WHERE parent.workspace_column IS NOT NULL AND child.schema <> 'tickwork'
       AND conkey[array_position(confkey, parent.workspace_column)] = child.workspace_column IS NOT TRUE`,
    'CREATE TABLE public.stray (workspace_id uuid, id int PRIMARY KEY, parent int REFERENCES stray)',
  ],
];

let database;
beforeAll(async () => (database = await createDatabase()));
afterAll(() => database.drop());

describe.each(RULES)('%s', (_, offenders, breach) => {
  it('holds', async () => expect(await database.dataSource.query(offenders)).toEqual([]));

  it('would be seen to break', async () => {
    await database.dataSource.query(breach);
    const found = await database.dataSource.query(offenders);
    await database.dataSource.query('DROP TABLE stray');
    expect(found).toContainEqual({ name: 'stray' });
  });
});
