#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { describeError } from '#foundation';
import { addImportCommand } from './import/command.js';

const { version, description } = createRequire(import.meta.url)('tickwork/package.json') as Record<string, string>;

const program = new Command('tickwork')
  .description(`${description}.\nSettings are environment variables: see docs/settings.md.`)
  .version(version!)
  .showHelpAfterError('Run "tickwork --help" for the commands.');

// Each command loads only what it runs, so that help answers at once.
program
  .command('dev')
  .description('migrate, then run the api and a worker, with their own PostgreSQL and Redis unless URLs are set')
  .action(async () => (await import('./dev/dev.js')).dev());

program
  .command('api')
  .description('serve the REST api, with no background work')
  .action(async () => (await import('#runtime')).runProcess((await import('#api')).startApi));

program
  .command('worker')
  .description('run schedules and sweeps')
  .action(async () => (await import('#runtime')).runProcess((await import('#worker')).startWorker));

program
  .command('migrate')
  .description('apply the pending migrations to DATABASE_URL, all or none')
  .action(async () => (await import('./migrate.js')).migrateCommand());

addImportCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`Tickwork stopped: ${describeError(error)}`);
  process.exit(1);
}
