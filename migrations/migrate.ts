import { DataSource, MigrationExecutor, type EntityManager } from 'typeorm';
import { migrations } from './all.js';

const SCHEMA = 'tickwork_migrations';
const TABLE = 'applied';

const TAKE_TURN = `SELECT pg_advisory_xact_lock(hashtextextended('tickwork.migrate', 0))`;
const MAKE_SCHEMA = `CREATE SCHEMA IF NOT EXISTS ${SCHEMA}`;
const SHOW_TO_READINESS = `
  GRANT USAGE ON SCHEMA ${SCHEMA} TO tickwork_system;
  GRANT SELECT ON ${SCHEMA}.${TABLE} TO tickwork_system`;
const HAS_TABLE = `SELECT to_regclass('${SCHEMA}.${TABLE}') IS NOT NULL AS present`;
const APPLIED = `SELECT name FROM ${SCHEMA}.${TABLE}`;

/** Applies every pending migration, all or none, and returns their names. Processes that migrate at once take turns. */
export async function migrate(url: string): Promise<string[]> {
  const dataSource = await new DataSource({
    type: 'postgres',
    url,
    schema: SCHEMA,
    migrations,
    migrationsTableName: TABLE,
    installExtensions: false,
    connectTimeoutMS: 5_000,
    poolSize: 1,
  }).initialize();
  try {
    return await dataSource.transaction('READ COMMITTED', async (tx) => {
      await tx.query(TAKE_TURN);
      await tx.query(MAKE_SCHEMA);
      const applied = await new MigrationExecutor(dataSource, tx.queryRunner).executePendingMigrations();
      if (applied.length > 0) await tx.query(SHOW_TO_READINESS);
      return applied.map((migration) => migration.name);
    });
  } finally {
    await dataSource.destroy();
  }
}

/** The names of the migrations that this database still lacks. */
export async function pendingMigrations(tx: EntityManager): Promise<string[]> {
  const [table] = await tx.query<{ present: boolean }[]>(HAS_TABLE);
  const applied = table?.present ? await tx.query<{ name: string }[]>(APPLIED) : [];
  const names = migrations.map((migration) => new migration().name ?? migration.name);
  return names.filter((name) => !applied.some((row) => row.name === name));
}
