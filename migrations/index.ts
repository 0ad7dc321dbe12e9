export { migrations } from './all.js';
export { migrate, pendingMigrations } from './migrate.js';
