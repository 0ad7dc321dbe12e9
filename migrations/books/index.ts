import type { Migration } from '../sql-migration.js';
import { billing } from './billing.js';
import { journal } from './journal.js';

export const booksMigrations: Migration[] = [journal, billing];
