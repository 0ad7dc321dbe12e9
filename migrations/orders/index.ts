import type { Migration } from '../sql-migration.js';

export const ordersMigrations: Migration[] = [];
