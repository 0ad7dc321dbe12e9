import { randomBytes } from 'node:crypto';

export type Variables = Record<string, string>;

const newKey = (): string => randomBytes(32).toString('hex');

/** What a new data folder gets for the settings that have no default elsewhere. */
export const DEFAULTS: Variables = {
  TICKWORK_ADMIN_KEY: newKey(),
  TICKWORK_SECRET_KEY: newKey(),
  TICKWORK_DEPLOYMENT: 'dev',
};

/** Lets the other settings be checked before the servers have URLs. */
export const STAND_INS: Variables = { DATABASE_URL: 'postgres://pending', REDIS_URL: 'redis://pending' };

export function missingFrom(given: NodeJS.ProcessEnv, values: Variables): Variables {
  return Object.fromEntries(Object.entries(values).filter(([name]) => !given[name]));
}
