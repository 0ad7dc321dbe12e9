import type { Migration } from '../sql-migration.js';

export const booksMigrations: Migration[] = [];
