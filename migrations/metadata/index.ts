import type { Migration } from '../sql-migration.js';
import { ledger } from './ledger.js';
import { objects } from './objects.js';
import { webhooks } from './webhooks.js';

export const metadataMigrations: Migration[] = [ledger, objects, webhooks];
