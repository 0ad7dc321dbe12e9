import type { Migration } from '../sql-migration.js';
import { ledger } from './ledger.js';
import { webhooks } from './webhooks.js';

export const metadataMigrations: Migration[] = [ledger, webhooks];
