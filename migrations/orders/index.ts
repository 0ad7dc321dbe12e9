import type { Migration } from '../sql-migration.js';
import { commerce } from './commerce.js';

export const ordersMigrations: Migration[] = [commerce];
