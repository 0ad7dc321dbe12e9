import { expect, it } from '@jest/globals';
import { Cron } from 'croner';
import fc from 'fast-check';
import { RRuleTemporal } from 'rrule-temporal';
import { Temporal } from 'temporal-polyfill';
import { DAY, MINUTE } from '#foundation';
import { checkTiming, previewTiming, sameWallTime, seriesOf } from './index.js';

const holds = (...property) => fc.assert(fc.property(...property), { seed: 20270101, numRuns: 200 });
const oneOf = fc.constantFrom;
const between = (min, max) => fc.integer({ min, max });
const joined = (separator, ...parts) => fc.tuple(...parts).map((texts) => texts.filter(Boolean).join(separator));
const wallText = (ms) => new Date(ms).toISOString().slice(0, 19);
const occurrences = (timing, after, count) => previewTiming({ timing, after: new Date(after), count }).occurrences;

const nearClockChange = fc
  .tuple(
    oneOf(
      ['America/New_York', '2024-03-10T07:00Z'],
      ['America/New_York', '2024-11-03T06:00Z'],
      ['Australia/Lord_Howe', '2024-10-05T15:30Z'],
      ['Australia/Lord_Howe', '2024-04-06T15:00Z'],
      ['America/St_Johns', '2006-10-29T02:31Z'],
      ['America/Nuuk', '2024-03-31T01:00Z'],
      ['Pacific/Apia', '2011-12-30T10:00Z'],
    ),
    fc.oneof(between(-150, 150), between(-2000, 2000)),
  )
  .map(([[timeZone, change], minutes]) => ({ timeZone, near: Date.parse(change) + minutes * MINUTE }));

const expressions = joined(
  ' ',
  oneOf('0', '20,40', '*/25', '5/30'),
  oneOf('*', '2', '0-3', '*/2', '1,23'),
  oneOf('*', '*', 'L', 'LW', '15W', '*/3'),
  oneOf('*', '*', '2-11'),
  oneOf('*', '?', '0', '1#2', '5L', '4-7'),
);

const rules = joined(
  ';',
  fc.oneof(
    joined(';', oneOf('FREQ=MINUTELY', 'FREQ=HOURLY', 'FREQ=DAILY', 'FREQ=WEEKLY'), oneOf('', 'BYDAY=SA,SU')),
    joined(';', oneOf('FREQ=MONTHLY', 'FREQ=YEARLY'), oneOf('', 'BYDAY=-1FR,2MO', 'BYMONTHDAY=1,-1')),
    oneOf(
      'FREQ=MONTHLY;BYDAY=MO,FR;BYSETPOS=2,-1',
      'FREQ=YEARLY;BYWEEKNO=2,-2;BYDAY=SU',
      'FREQ=YEARLY;BYYEARDAY=-1,60',
    ),
  ),
  oneOf('', 'INTERVAL=11', 'INTERVAL=13'),
  oneOf('', 'BYHOUR=1,2,3'),
  oneOf('', 'BYMINUTE=20,40'),
  oneOf('', 'COUNT=4000'),
);

const situations = nearClockChange.chain(({ timeZone, near }) => {
  const start = between(0, 3000).map((minutes) => wallText(near - minutes * MINUTE));
  const shared = { timeZone: oneOf(timeZone), except: oneOf([], [], [wallText(near + DAY).slice(0, 10)]) };
  const interval = oneOf('PT25M', 'PT24H', 'P1D', 'P1DT30M', 'P1M', 'P1Y1D');
  const timing = fc.oneof(
    fc.record({ kind: oneOf('cron'), expression: expressions, ...shared }),
    fc.record({ kind: oneOf('rrule'), rule: rules, start, ...shared }),
    fc.record({ kind: oneOf('every'), interval, start, ...shared }),
  );
  return fc.record({ timing, after: oneOf(near) });
});

it('occurrences strictly increase', () => {
  holds(situations, ({ timing, after }) => {
    const instants = [after, ...occurrences(timing, after, 30).map(Number)];
    expect(instants.length).toBeGreaterThan(1);
    expect(instants).toEqual([...new Set(instants)].sort((a, b) => a - b));
  });
});

it('asking from any instant gives the same series', () => {
  holds(situations, between(0, 1000), ({ timing, after }, thousandths) => {
    const instants = [after, ...occurrences(timing, after, 15).map(Number)];
    // Backwards, so that no answer comes from the one remembered.
    for (let index = instants.length - 1; index > 0; index--) {
      const [previous, expected] = instants.slice(index - 1);
      const from = previous + Math.floor(((expected - 1 - previous) * thousandths) / 1000);
      expect(seriesOf(timing).next(new Date(from))).toEqual(new Date(expected));
    }
  });
});

it('a stored timing is checked to the same text again', () => {
  holds(situations, ({ timing }) => {
    const stored = JSON.stringify(checkTiming(timing));
    expect(JSON.stringify(checkTiming(JSON.parse(stored)))).toBe(stored);
  });
});

it('wall times become the instants that Temporal gives', () => {
  holds(nearClockChange, between(-14, 14), ({ timeZone, near }, hours) => {
    const wall = near + hours * 60 * MINUTE;
    const expected = Temporal.PlainDateTime.from(wallText(wall)).toZonedDateTime(timeZone).epochMilliseconds;
    expect(sameWallTime(new Date(wall), 'UTC', timeZone)).toEqual(new Date(expected));
  });
});

it('in UTC, cron expressions agree with croner', () => {
  holds(expressions, nearClockChange, (expression, { near }) => {
    const expected = new Cron(expression, { utcOffset: 0, sloppyRanges: true }).nextRuns(8, new Date(near));
    expect(occurrences({ kind: 'cron', expression }, near, 8)).toEqual(expected);
  });
});

it('in UTC, rules agree with rrule-temporal', () => {
  holds(rules, nearClockChange, (rule, { near }) => {
    const start = wallText(near);
    const peer = new RRuleTemporal({ rruleString: `DTSTART:${start.replace(/[-:]/g, '')}Z\nRRULE:${rule}` });
    const expected = peer.all((_, index) => index < 30).map((time) => new Date(time.epochMilliseconds));
    expect(occurrences({ kind: 'rrule', rule, start }, near - 1, 30)).toEqual(expected);
  });
});
