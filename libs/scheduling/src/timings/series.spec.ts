import { describe, expect, it } from '@jest/globals';
import { checkTiming, localDate, previewTiming, sameWallTime, seriesOf } from './index.js';

const cron = (expression, more = {}) => ({ kind: 'cron', expression, ...more });
const rrule = (rule, start, more = {}) => ({ kind: 'rrule', rule, start, ...more });
const every = (interval, start, more = {}) => ({ kind: 'every', interval, start, ...more });
const berlin = { timeZone: 'Europe/Berlin' };

/** `expected` lists instants in UTC, and closes with "end" where the series does. */
function expectSeries(timing, after, expected) {
  const series = seriesOf(checkTiming(timing));
  const instant = (text) => (text === 'end' ? null : new Date(`${text.includes('T') ? text : `${text}T00:00`}Z`));
  const wanted = expected.split(' ').map(instant);
  let last = instant(after);
  expect(wanted.map(() => (last = last && series.next(last)))).toEqual(wanted);
}

describe('cron', () => {
  it.each([
    ['0 22-1 * * *', '2027-01-01T01:00 2027-01-01T22:00 2027-01-01T23:00 2027-01-02 2027-01-02T01:00'],
    ['0 21-3/3 * * *', '2027-01-01T03:00 2027-01-01T21:00 2027-01-02'],
    ['0 0 * * Saturday-mon', '2027-01-02 2027-01-03 2027-01-04 2027-01-09'],
    ['0 0 * * FRI-SUN', '2027-01-02 2027-01-03 2027-01-08'],
    ['0 0 * * 7-1', '2027-01-03 2027-01-04 2027-01-10'],
    ['0 0 1 DEC-FEB *', '2027-02-01 2027-12-01 2028-01-01'],
    ['0 0 * * friL', '2027-01-29 2027-02-26'],
    ['0 0 31W * *', '2027-01-29 2027-03-31 2027-05-31 2027-07-30'],
    ['/25 0 * * *', '2027-01-01T00:25 2027-01-01T00:50 2027-01-02'],
    [' @Monthly ', '2027-02-01'],
  ])('%s', (expression, expected) => expectSeries(cron(expression), '2027-01-01', expected));

  it('ends with the year 9999', () => expectSeries(cron('@yearly'), '9998-06-01', '9999-01-01 end'));
});

describe('rrule', () => {
  it.each([
    ['rrule:freq=daily;until=20270102;', '2027-01-01T23:30', '2027-01-01T23:30 2027-01-02T23:30 end'],
    ['FREQ=SECONDLY;COUNT=1798761603', '1970-01-01', '2027-01-01T00:00:01 2027-01-01T00:00:02 end'],
    ['FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO;BYHOUR=5', '2020-01-01', '2044-02-29T05:00 2044-02-29T05:00:01'],
    ['FREQ=HOURLY;INTERVAL=5;BYHOUR=3', '2027-01-01', '2027-01-04T03:00 2027-01-09T03:00'],
    ['FREQ=YEARLY;BYWEEKNO=20', '2027-01-05', '2027-05-18 2028-05-16'],
    ['FREQ=YEARLY;BYWEEKNO=53;BYDAY=SA', '2020-01-01', '2027-01-02 2033-01-01 2038-01-02 2044-01-02'],
    ['FREQ=YEARLY;INTERVAL=2;BYWEEKNO=1;BYDAY=MO', '2028-01-03', '2028-01-03 2029-12-31 2031-12-29'],
    ['FREQ=WEEKLY;BYDAY=MO,WE;BYSETPOS=1', '2027-01-05', '2027-01-11'],
    ['FREQ=DAILY', '0001-01-01', '2027-01-02'],
    ['FREQ=YEARLY;INTERVAL=1000000000', '2027-02-01', '2027-02-01 end'],
  ])('%s', (rule, start, expected) => expectSeries(rrule(rule, start), '2027-01-01', expected));

  it('takes an UNTIL without a Z as local', () => {
    const timing = (until) => rrule(`FREQ=DAILY;UNTIL=${until}`, '2027-01-01T00:30', berlin);
    expectSeries(timing('20270102'), '2027-01-01', '2027-01-01T23:30 end');
    expectSeries(timing('20270102T002959'), '2027-01-01', 'end');
  });

  it('throws, and does not claim an end, when an answer is too costly', () => {
    const series = seriesOf(rrule('FREQ=HOURLY;COUNT=99999999', '0001-01-01'));
    expect(() => series.next(new Date('2027-01-01'))).toThrow('timing is too costly');
  });
});

describe('every', () => {
  it('returns to the 31st', () => expectSeries(every('P1M', '2027-01-31'), '2027-02-01', '2027-02-28 2027-03-31'));
  it('knows the years before 100', () => expectSeries(every('P1Y', '0004-02-29'), '0007-03-01', '0008-02-29'));
  it('merges a day that a zone left out with the next', () => {
    const timing = every('P1D', '2011-12-29T09:00', { timeZone: 'Pacific/Apia' });
    expectSeries(timing, '2011-12-29', '2011-12-29T19:00 2011-12-30T19:00 2011-12-31T19:00');
  });
});

describe('bounds and excepted dates', () => {
  it('includes both bounds', () => {
    const timing = cron('@daily', { startsAt: new Date('2027-03-01'), endsAt: '2027-03-02T01:00:00+01:00' });
    expectSeries(timing, '2027-01-01', '2027-03-01 2027-03-02 end');
  });

  it('leaves out whole local days, also one of 23 hours', () => {
    const timing = cron('* * * * * *', { ...berlin, except: ['2027-03-28'] });
    expectSeries(timing, '2027-03-27T22:59:58', '2027-03-27T22:59:59 2027-03-28T22:00');
  });

  it('counts excepted dates toward COUNT', () => {
    const timing = rrule('FREQ=DAILY;COUNT=3', '2027-01-01', { except: ['2027-01-02'] });
    expectSeries(timing, '2026-01-01', '2027-01-01 2027-01-03 end');
  });
});

describe('a series', () => {
  it('is not changed through the dates that it gives', () => {
    const series = seriesOf(cron('@daily'));
    series.next(new Date(0)).setTime(5);
    expect(series.next(new Date(0))).toEqual(new Date('1970-01-02'));
  });

  it.each([
    [cron('0 9 * * *'), true],
    [cron('0 */1 * * *'), false],
    [cron('@hourly'), false],
    [rrule('FREQ=HOURLY', '2027-01-01'), true],
    [every('P1DT1H', '2027-01-01'), true],
    [every('PT24H', '2027-01-01'), false],
    [{ kind: 'once', at: new Date(0) }, false],
  ])('%j follows the wall clock: %s', (timing, follows) => expect(seriesOf(timing).followsWallClock).toBe(follows));

  it('cannot be made of an invalid timing', () => expect(() => seriesOf(cron('soon'))).toThrow('timing.expression'));
});

describe('zones', () => {
  it('moves a wall time to another zone, and out of its gap', () => {
    const moved = sameWallTime(new Date('2027-03-14T01:30Z'), 'Europe/Berlin', 'America/New_York');
    expect(moved).toEqual(new Date('2027-03-14T07:30Z'));
  });

  it('leaves an instant alone within one zone, even in a repeated hour', () => {
    const secondPass = new Date('2027-10-31T01:30Z');
    expect(sameWallTime(secondPass, 'Europe/Berlin', 'Europe/Berlin')).toEqual(secondPass);
  });

  it('gives the local date', () =>
    expect(localDate(new Date('2027-01-01T18:15Z'), 'Asia/Kathmandu')).toBe('2027-01-02'));
});

describe('a preview', () => {
  const request = { timing: cron('0 0 29 2 *', berlin), after: '2027-01-01T00:00:00Z', count: 1000 };

  it('affords a thousand leap days', () => expect(previewTiming(request).occurrences).toHaveLength(1000));

  it.each([
    [{ count: 0 }, 'count must be a whole number from 1 to 1000'],
    [{ count: 1001 }, 'count must be a whole number from 1 to 1000'],
    [{ after: 'today' }, 'after must be an RFC 3339 instant'],
    [{ cuont: 1 }, 'did you mean count?'],
    [{ timing: rrule('FREQ=YEARLY;BYWEEKNO=53;BYDAY=MO', '2027-01-01') }, 'count is too costly'],
    [{ timing: rrule('FREQ=HOURLY;COUNT=99999998', '0001-01-01') }, 'timing.rule is too costly'],
  ])('refuses %j', (change, message) => expect(() => previewTiming({ ...request, ...change })).toThrow(message));
});
