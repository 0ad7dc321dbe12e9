import type { Migration } from '../sql-migration.js';
import { billing } from './billing.js';

export const booksMigrations: Migration[] = [billing];
