import { expect, it } from '@jest/globals';
import { describeTiming } from './index.js';

const start = '2027-01-31T09:00:00';

it.each([
  ['20 5 * * *', 'At 05:20, every day'],
  ['*/15 * * * *', 'Every 15 minutes'],
  ['0,30 9,17 * * *', 'At 09:00, 09:30, 17:00 and 17:30, every day'],
  ['@hourly', 'Every hour'],
  ['@yearly', 'At 00:00, on day 1 of the month, only in January'],
  ['0 9 * * mon-fri', 'At 09:00, Monday through Friday'],
  ['0 9 * * FRI-MON', 'At 09:00, on Sunday, Monday, Friday, and Saturday'],
  ['0 9 * * 0-7', 'At 09:00, Sunday through Saturday'],
  ['0 9 * * SAT-SUN', 'At 09:00, on Sunday and Saturday'],
  ['0 9 L * 1', 'At 09:00, on the last day of the month, or on Monday'],
  ['0 9 * * 1-2#2', 'At 09:00, on the second Monday of the month, or on the second Tuesday of the month'],
])('describes the cron expression %s', (expression, words) => {
  expect(describeTiming({ kind: 'cron', expression })).toBe(`${words} (UTC)`);
});

it.each([
  [{ kind: 'once', at: '2027-06-01T14:00:00+02:00' }, 'Once, on 1 June 2027 at 12:00 (UTC)'],
  [{ kind: 'every', interval: 'P1M', start }, 'Every month, starting 31 January 2027 at 09:00 (UTC)'],
  [{ kind: 'every', interval: 'P1DT12H', start }, 'Every 1 day and 12 hours, starting 31 January 2027 at 09:00 (UTC)'],
  [
    { kind: 'rrule', rule: 'FREQ=MONTHLY;INTERVAL=3;BYDAY=2TU,-1FR;COUNT=4', start },
    'Every 3 months on the 2nd Tuesday and the last Friday at 09:00, starting 31 January 2027 at 09:00, 4 times (UTC)',
  ],
  [
    { kind: 'rrule', rule: 'FREQ=MONTHLY;BYDAY=SA,SU;BYSETPOS=-1', start },
    'Every month on Saturday and Sunday at 09:00, only the last of these in each month, starting 31 January 2027 at 09:00 (UTC)',
  ],
  [
    { kind: 'cron', expression: '@daily', timeZone: 'Asia/Tokyo', endsAt: '2028-01-01T00:00Z', except: ['2027-12-25'] },
    'At 00:00, every day, not after 1 January 2028 at 09:00, except on 25 December 2027 (Asia/Tokyo)',
  ],
])('describes %j', (timing, words) => expect(describeTiming(timing)).toBe(words));
