export { DatabaseClock } from './doors/database-clock.js';
export { isDatabaseFault } from './doors/database-faults.js';
export { TRANSACTION_TIMEOUTS, type Door } from './doors/door.js';
export { Doors, type Work } from './doors/doors.js';
export type { Transaction } from './doors/transaction.js';
export { Tenants, type WorkspaceListener } from './tenants.js';
