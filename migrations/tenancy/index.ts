import type { Migration } from '../sql-migration.js';
import { roles } from './roles.js';
import { workspaces } from './workspaces.js';

export const tenancyMigrations: Migration[] = [roles, workspaces];
