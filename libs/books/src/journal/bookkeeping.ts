import { AccountsController } from '../accounts/accounts.controller.js';
import { Accounts } from '../accounts/accounts.js';
import { PeriodsController } from '../periods/periods.controller.js';
import { Periods } from '../periods/periods.js';
import { ScheduledWork } from '../periods/scheduled-work.js';
import { PostRecurringEntryHandler } from '../recurring/post-recurring-entry.handler.js';
import { RecurringEntriesController } from '../recurring/recurring-entries.controller.js';
import { RecurringEntries } from '../recurring/recurring-entries.js';
import { ReportsController } from '../reports/reports.controller.js';
import { Reports } from '../reports/reports.js';
import { PostInstalmentsHandler } from '../spreads/post-instalments.handler.js';
import { SpreadsController } from '../spreads/spreads.controller.js';
import { Spreads } from '../spreads/spreads.js';
import { Bookkeeper } from './bookkeeper.js';
import { JournalController } from './journal.controller.js';

export const BOOKKEEPING_PROVIDERS = [
  Accounts,
  Bookkeeper,
  Periods,
  ScheduledWork,
  Reports,
  RecurringEntries,
  PostRecurringEntryHandler,
  Spreads,
  PostInstalmentsHandler,
];

export const BOOKKEEPING_CONTROLLERS = [
  AccountsController,
  JournalController,
  PeriodsController,
  ReportsController,
  RecurringEntriesController,
  SpreadsController,
];
