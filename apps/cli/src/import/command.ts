import { Option, type Command } from 'commander';
import { EXIT } from './exit-codes.js';
import type { ImportFlags } from './import-subscriptions.js';

const HELP = `
The file has a row for each line of a subscription, and rows with one ref make one subscription:
  ref,customerRef,customerName,currency,description,quantity,unitPrice,interval,start
  S-1,c1,Acme,USD,Seats,3,19.99,monthly,2027-01-31
docs/import.md has the other columns. The workspace's key is read from TICKWORK_API_KEY.

Exit codes:
  0  imported, or the dry run found no error
  1  the file was refused, and nothing was imported
  2  the command, its key or the file's path is wrong
  3  the service was busy or could not be reached: it is safe to run again`;

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('bring data into a workspace of a running service')
    .command('subscriptions')
    .description('import subscriptions from CSV: all or none, and safe to repeat')
    .argument('<file>', 'the CSV file, or - for standard input')
    .addOption(new Option('--url <url>', 'the service').env('TICKWORK_URL').default('http://127.0.0.1:3000'))
    .option('--dry-run', 'check the file and say what would happen, but save nothing')
    .option('--bill-past', 'bill from each start, past periods included (default: from today on)')
    .addOption(new Option('--date-order <order>', 'how to read 01/02/2027').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal <mark>', 'the decimal mark, to read 1.234').choices(['point', 'comma']))
    .option('--encoding <name>', 'such as windows-1252 or utf-16le (default: utf-8)')
    .option('--ignore-columns <headers>', 'columns to leave unread, with commas between them')
    .option('--json', 'print the report or the problem as JSON')
    .option('--quiet', 'show no progress')
    .addHelpText('after', HELP)
    .showHelpAfterError('Run "tickwork import subscriptions --help" for the options.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.done : EXIT.usage))
    .action(async (file: string, flags: ImportFlags) => {
      process.exitCode = await (await import('./import-subscriptions.js')).importSubscriptions(file, flags);
    });
}
