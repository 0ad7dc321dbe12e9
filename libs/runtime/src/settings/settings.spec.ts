import { expect, it } from '@jest/globals';
import { readSettings } from './settings.js';

const required = {
  DATABASE_URL: 'postgres://localhost/tickwork',
  REDIS_URL: 'redis://localhost',
  TICKWORK_ADMIN_KEY: 'a'.repeat(32),
  TICKWORK_SECRET_KEY: 's'.repeat(32),
  TICKWORK_DEPLOYMENT: 'production',
};

it('has the documented defaults', () => {
  expect(readSettings({ ...required, HOST: '', TICKWORK_NOTICE_SMTP_URL: '' })).toMatchObject({
    host: '127.0.0.1',
    port: 3000,
    workerPort: 3001,
    dataDir: '.tickwork',
    ledgerRetentionDays: 90,
    webhookAllowedRanges: [],
    requestsPerSecond: 5000,
    notices: { email: undefined },
  });
});

it('names every missing setting at once', () => {
  expect(() => readSettings({})).toThrow(new RegExp(Object.keys(required).join(' is not set.*')));
});

it.each([
  ...['', ' ', '0', '-1', '1.5', '0.5', '1e2', '90d', '0x10'].map((days) => ['TICKWORK_LEDGER_RETENTION_DAYS', days]),
  ['DATABASE_URL', 'mysql://localhost'],
  ['REDIS_URL', 'localhost:6379'],
  ['HOST', 'http://localhost'],
  ...['10/8', '10.0.0.1', '10.0.0.0/8,intranet'].map((ranges) => ['TICKWORK_WEBHOOK_ALLOWED_RANGES', ranges]),
  ['PORT', '65536'],
  ['TICKWORK_ADMIN_KEY', 'a'.repeat(31)],
  ['TICKWORK_ADMIN_KEY', `${'a'.repeat(32)}\n`],
  ['TICKWORK_PREVIOUS_SECRET_KEYS', `${'a'.repeat(32)},short`],
  ['TICKWORK_PREVIOUS_SECRET_KEYS', `["${'a'.repeat(32)}"`],
  ['TICKWORK_DEPLOYMENT', 'eu:1'],
  ['TICKWORK_LOG_LEVEL', 'loud'],
  ['TICKWORK_NOTICE_SLACK_URL', '#alerts'],
])('refuses %s=%j', (name, value) => {
  expect(() => readSettings({ ...required, [name]: value })).toThrow(new RegExp(`^${name} must be`));
});

it('reads previous secret keys in both forms', () => {
  const [a, b] = ['a'.repeat(32), 'b'.repeat(32)];
  const read = (list) => readSettings({ ...required, TICKWORK_PREVIOUS_SECRET_KEYS: list }).previousSecretKeys;
  expect(read('')).toEqual([]);
  expect(read(`${a}, ${b}`)).toEqual([a, b]);
  expect(read(JSON.stringify([`${a}, ${b}`]))).toEqual([`${a}, ${b}`]);
});

it('does not repeat a bad secret', () => {
  expect(() => readSettings({ ...required, TICKWORK_SECRET_KEY: 'hunter2' })).toThrow(
    /^TICKWORK_SECRET_KEY must be text of 32 characters or more$/,
  );
});

it('takes the email settings only together', () => {
  const half = {
    ...required,
    TICKWORK_NOTICE_SMTP_URL: 'smtp://localhost',
    TICKWORK_NOTICE_EMAIL_FROM: 'a@example.com',
  };
  expect(() => readSettings(half)).toThrow(/^TICKWORK_NOTICE_EMAIL_TO is not set/);
  expect(readSettings({ ...half, TICKWORK_NOTICE_EMAIL_TO: 'b@example.com' }).notices.email).toEqual({
    smtpUrl: 'smtp://localhost',
    from: 'a@example.com',
    to: 'b@example.com',
  });
});
