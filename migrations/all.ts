import { booksMigrations } from './books/index.js';
import { metadataMigrations } from './metadata/index.js';
import { ordersMigrations } from './orders/index.js';
import { schedulingMigrations } from './scheduling/index.js';
import type { Migration } from './sql-migration.js';
import { tenancyMigrations } from './tenancy/index.js';

export const migrations: Migration[] = [
  ...tenancyMigrations,
  ...schedulingMigrations,
  ...metadataMigrations,
  ...ordersMigrations,
  ...booksMigrations,
];
