import { describe, expect, it } from '@jest/globals';
import { InvalidInput } from '#foundation';
import { checkTiming } from './index.js';

const cron = (expression, more = {}) => ({ kind: 'cron', expression, ...more });
const rrule = (rule, more = {}) => ({ kind: 'rrule', rule, start: '2027-01-04T09:00:00', ...more });
const every = (interval, more = {}) => ({ kind: 'every', interval, start: '2027-01-04T09:00:00', ...more });

describe('checkTiming', () => {
  it('gives one plain form, whatever the spelling', () => {
    const checked = checkTiming({
      except: ['2027-12-26', '2027-12-25', '2027-12-26'],
      endsAt: new Date('2028-01-01'),
      startsAt: '2027-01-01T01:00:00+01:00',
      timeZone: 'asia/kolkata',
      start: '2027-01-04 09:00',
      rule: 'rrule:freq=weekly; byday=mo, fr\r\n',
      kind: 'rrule',
    });
    expect(Object.entries(checked)).toEqual([
      ['kind', 'rrule'],
      ['rule', 'FREQ=WEEKLY;BYDAY=MO,FR'],
      ['start', '2027-01-04T09:00:00'],
      ['timeZone', 'Asia/Kolkata'],
      ['startsAt', '2027-01-01T00:00:00Z'],
      ['endsAt', '2028-01-01T00:00:00Z'],
      ['except', ['2027-12-25', '2027-12-26']],
    ]);
    expect(checkTiming(checked)).toEqual(checked);
  });

  it('fills in UTC', () => expect(checkTiming(cron('0  9 * * *'))).toEqual(cron('0 9 * * *', { timeZone: 'UTC' })));

  it('accepts a timing that is over', () => {
    expect(checkTiming(cron('@daily', { endsAt: '1990-01-01T00:00:00Z' })).endsAt).toBe('1990-01-01T00:00:00Z');
  });

  it('names fields under the given path', () => {
    expect(() => checkTiming(cron('x'), 'items.3.timing')).toThrow(/^items\.3\.timing\.expression /);
  });

  it.each([
    ['0 9 * * *', 'timing must be an object'],
    [{}, 'timing.kind is required'],
    [{ kind: 'crone' }, 'timing.kind is not known; did you mean cron?'],
    [{ kind: 'constructor' }, 'timing.kind is not known'],
    [{ kind: 'once', at: new Date(NaN) }, 'timing.at must be an instant'],
    [cron(5), 'timing.expression must be text'],
    [cron('1,'.repeat(600)), 'timing.expression must be at most 1000 characters'],
    [cron('@reboot'), 'timing.expression is not a known nickname'],
    [cron('0 25-2 * * *'), 'timing.expression has a bad hour field "25-2"'],
    [cron('0 1,,2 * * *'), 'empty item'],
    [cron('0 0 1 * +MON'), 'bad day of week field'],
    [cron('0 0 31W 2,4 *'), 'timing.expression never occurs'],
    [cron('@daily', { timezone: 'UTC' }), 'timing.timezone is not known; did you mean timeZone?'],
    [cron('@daily', { timeZone: '+02:00' }), 'timing.timeZone is not a known time zone'],
    [cron('@daily', { timeZone: 'BST' }), 'timing.timeZone is not a known time zone'],
    [cron('@daily', { except: ['2027-02-29'] }), 'timing.except.0 must be a date that exists'],
    [cron('@daily', { except: Array(1001).fill('2027-01-01') }), 'timing.except must hold at most 1000 dates'],
    [cron('@daily', { startsAt: '2028-01-01T00:00:00Z', endsAt: '2027-01-01T00:00:00Z' }), 'by startsAt and endsAt'],
    [rrule('FREQ=DAILY;COUNT=1', { except: ['2027-01-04'] }), 'never occurs: every occurrence is ruled out by except'],
    [rrule('DTSTART:20270101T090000Z\nRRULE:FREQ=DAILY'), 'give DTSTART as start'],
    [rrule('FREQ=DAILY;FREQ=WEEKLY'), 'FREQ more than once'],
    [rrule('FREQ=DAILY;COUNT=1.5'), 'COUNT "1.5" out of range'],
    [rrule('FREQ=DAILY;UNTIL=20270230'), 'UNTIL as a date that exists'],
    [rrule('FREQ=MONTHLY;BYMONTHDAY=0'), 'and not 0'],
    [rrule('FREQ=WEEKLY;BYDAY=MON'), 'did you mean MO?'],
    [rrule('FREQ=WEEKLY;BYDAY=2MO'), 'a numbered BYDAY with FREQ=WEEKLY'],
    [rrule('FREQ=MONTHLY;BYDAY=MO;BYSETPOS=6'), 'timing.rule never occurs'],
    [rrule('FREQ=SECONDLY;INTERVAL=22;BYSECOND=1'), 'timing.rule never occurs'],
    [rrule('FREQ=HOURLY;INTERVAL=13;BYHOUR=9;BYSETPOS=2'), 'timing.rule never occurs'],
    [rrule('FREQ=HOURLY;COUNT=99999999', { start: '0001-01-01', endsAt: '2030-01-01T00:00:00Z' }), 'too costly'],
    [every('1 day'), 'timing.interval must be an ISO 8601 duration'],
    [every('PT0.5S'), 'timing.interval must be at least one second'],
    [every('P1001Y'), 'timing.interval must be at most 1000 years'],
    [every('P1D', { start: '2027-01-04T24:00:00' }), 'timing.start is not a date and time that exists'],
  ])('refuses bad timing %#', (timing, message) => {
    expect(() => checkTiming(timing)).toThrow(InvalidInput);
    expect(() => checkTiming(timing)).toThrow(message);
  });
});
