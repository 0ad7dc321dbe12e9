export { lockFolder } from './processes/folder-lock.js';
export { freePort } from './processes/ports.js';
export { startPostgres } from './postgres/postgres.js';
export { startRedis } from './redis/redis.js';
export { readIfPresent, writePrivately } from './private-files.js';
export type { LocalServer, ServerOptions } from './local-server.js';
