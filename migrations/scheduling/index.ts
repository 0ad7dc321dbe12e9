import type { Migration } from '../sql-migration.js';
import { deployment } from './deployment.js';
import { notices } from './notices.js';
import { schedulesAndRuns } from './schedules-and-runs.js';
import { sweeps } from './sweeps.js';

export const schedulingMigrations: Migration[] = [schedulesAndRuns, sweeps, notices, deployment];
