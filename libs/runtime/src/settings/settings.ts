import { isIP } from 'node:net';
import { isAddressRange } from 'tickwork/metadata';
import type { NoticeOptions } from 'tickwork/scheduling';
import { Environment, isUrlOf, type Variables } from './environment.js';
import { readNoticeSettings } from './notice-settings.js';
import { isSecret, readPreviousSecretKeys, SECRET } from './secret-keys.js';

export interface Settings {
  databaseUrl: string;
  redisUrl: string;
  host: string;
  port: number;
  workerPort: number;
  dataDir: string;
  ledgerRetentionDays: number;
  webhookAllowedRanges: string[];
  adminKey: string;
  secretKey: string;
  previousSecretKeys: string[];
  deployment: string;
  appVersion?: string;
  logLevel: string;
  requestsPerSecond: number;
  notices: NoticeOptions;
}

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

// HTTP drops the blanks around a header's value, so such a key could never be sent.
const isSendable = (text: string): boolean => isSecret(text) && text === text.trim() && !/\p{Control}/u.test(text);
const isHost = (text: string): boolean => isIP(text) !== 0 || /^[\w.-]+$/.test(text);
const toList = (text = ''): string[] => text.split(/[\s,]+/).filter(Boolean);
const isName = (text: string): boolean => /^[a-z\d][\w.-]{0,62}$/i.test(text);

/** Throws an error that names every bad setting. */
export function readSettings(variables: Variables): Settings {
  const env = new Environment(variables);
  const settings: Settings = {
    databaseUrl: env.required('DATABASE_URL', isUrlOf('postgres', 'postgresql'), 'a postgres:// URL'),
    redisUrl: env.required('REDIS_URL', isUrlOf('redis', 'rediss'), 'a redis:// or rediss:// URL'),
    host: env.optional('HOST', isHost, 'an IP address or a host name') ?? '127.0.0.1',
    port: env.wholeNumber('PORT', 3000, 0, 65_535),
    workerPort: env.wholeNumber('WORKER_PORT', 3001, 0, 65_535),
    dataDir: env.optional('TICKWORK_DATA_DIR') ?? '.tickwork',
    ledgerRetentionDays: env.wholeNumber('TICKWORK_LEDGER_RETENTION_DAYS', 90, 1, 36_500),
    webhookAllowedRanges: toList(
      env.optional(
        'TICKWORK_WEBHOOK_ALLOWED_RANGES',
        (text) => toList(text).every(isAddressRange),
        'ranges such as 10.1.0.0/16 or fd00::/8, with commas between them',
      ),
    ),
    adminKey: env.required('TICKWORK_ADMIN_KEY', isSendable, `${SECRET}, on one line, with no blank at either end`),
    secretKey: env.required('TICKWORK_SECRET_KEY', isSecret, SECRET),
    previousSecretKeys: readPreviousSecretKeys(env),
    deployment: env.required(
      'TICKWORK_DEPLOYMENT',
      isName,
      'a name such as production: up to 63 letters, digits, dots, hyphens and underscores',
    ),
    appVersion: env.optional('TICKWORK_APP_VERSION', (text) => text.length <= 100, 'at most 100 characters'),
    logLevel:
      env.optional('TICKWORK_LOG_LEVEL', (text) => LOG_LEVELS.includes(text), `one of ${LOG_LEVELS.join(', ')}`) ??
      'info',
    requestsPerSecond: env.wholeNumber('TICKWORK_REQUESTS_PER_SECOND', 5_000, 1, 1_000_000),
    notices: readNoticeSettings(env),
  };
  env.throwIfRefused();
  return settings;
}
