import type { Migration } from '../sql-migration.js';
import { commerce } from './commerce.js';
import { stripe } from './stripe.js';

export const ordersMigrations: Migration[] = [commerce, stripe];
