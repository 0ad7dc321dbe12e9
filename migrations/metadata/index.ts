import type { Migration } from '../sql-migration.js';
import { ledger } from './ledger.js';

export const metadataMigrations: Migration[] = [ledger];
