import { describeError, InvalidInput } from '#foundation';
import { migrate } from '#migrations';

export async function migrateCommand(): Promise<void> {
  const url = process.env.DATABASE_URL ?? '';
  if (!URL.canParse(url) || !/^postgres(ql)?:\/\//.test(url)) {
    throw new InvalidInput('DATABASE_URL', 'must be set to a postgres:// URL');
  }
  const applied = await applyMigrations(url);
  for (const name of applied) console.log(`Applied ${name}`);
  console.log('The database is up to date.');
}

export function applyMigrations(url: string): Promise<string[]> {
  return migrate(url).catch((cause: unknown) => {
    throw new Error(`The database at DATABASE_URL could not be migrated: ${describeError(cause)}`, { cause });
  });
}
