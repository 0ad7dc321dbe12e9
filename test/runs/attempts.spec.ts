import { expect, test } from '@jest/globals';
import { RetryAfter, Snooze } from 'tickwork/scheduling';
import { START } from '../support/engine.js';
import { numbered, stepped, times, transactional, worker } from './support.js';

const fail = (message = 'Broken') => Promise.reject(new Error(message));
const secondsIn = (at: Date) => (Number(at) - Date.parse(START)) / 1000;

test('attempts back off, are recorded with error, worker and version, and end in a notice', async () => {
  const Flaky = transactional('flaky', ({ attempt }) => fail(`Try ${attempt}`), {
    attempts: 4,
    backoff: { first: 'PT100S', max: 'PT300S' },
  });
  const { due, driver, causes } = await worker([Flaky], { appVersion: 'v7' });
  await due(Flaky);
  const [{ state, attempts }] = await driver.advance('PT1H');
  expect(attempts).toMatchObject(
    [1, 2, 3, 4].map((n) => ({ outcome: 'failed', error: `Try ${n}`, appVersion: 'v7', worker: expect.any(String) })),
  );
  [100, 200, 300].forEach((longest, n) => {
    const wait = secondsIn(attempts[n + 1].startedAt) - secondsIn(attempts[n].startedAt);
    expect(wait).toBeGreaterThan(0.74 * longest);
    expect(wait).toBeLessThan(longest + 0.001);
  });
  expect([state, await causes()]).toEqual(['failed', ['run-failed']]);
});

test('a snooze spends no attempt, and the history stays bounded', async () => {
  const Wait = stepped('wait', () => (secondsIn(clock.now()) < 55 ? Promise.reject(new Snooze('PT1S')) : 'done'), {
    attempts: 1,
  });
  const { due, driver, clock } = await worker([Wait]);
  await due(Wait);
  const [{ attempts }] = await driver.advance('PT1M');
  expect(attempts.map(({ outcome }) => outcome)).toEqual([...times(50, 'snoozed'), 'succeeded']);
});

test('a snooze to a date that cannot be stored is refused', () => {
  for (const date of [NaN, 8e15, -8e15]) expect(() => new Snooze(new Date(date))).toThrow(/invalid date/);
});

test.each([
  ['120', 120],
  [' Mon, 01 Mar 2027 00:00:30 GMT', 30],
  ['Mon, 01 Mar 20270 00:00:30 GMT', 60],
  ['soon', 60],
  [null, 60],
])('Retry-After: %s waits %i seconds', (header, seconds) => {
  expect(secondsIn(RetryAfter.fromHeader(header).endsAt(new Date(START)))).toBe(seconds);
});

const rateLimit = { name: 'provider', max: 3, per: 'PT10S' };

test('handlers share a rate limit', async () => {
  const [Mail, Text] = [stepped('mail', () => null, { rateLimit }), transactional('text', () => null, { rateLimit })];
  const { due, driver } = await worker([Mail, Text]);
  await due(Mail, numbered(4));
  await due(Text, numbered(4), 'b');
  const starts = (await driver.advance('PT1M')).map((run) => secondsIn(run.startedAt!));
  expect(starts.sort((a, b) => a - b)).toEqual([0, 0, 0, 10, 10, 10, 20, 20]);
});

test('one Retry-After holds the rate limit for another handler on another worker', async () => {
  const Mail = stepped('mail', () => Promise.reject(new RetryAfter('PT45S')), { rateLimit });
  const Text = transactional('text', () => null, { rateLimit });
  const first = await worker([Mail]);
  const second = await worker([Text], { database: first.database });
  await first.due(Mail);
  await first.driver.runDue();
  await second.due(Text);
  expect((await second.driver.advance('PT1M')).map((run) => secondsIn(run.startedAt!))).toEqual([45]);
});

test('a backlog does not take the whole of a rate limit from another workspace', async () => {
  const Mail = stepped('mail', () => null, { rateLimit });
  const { due, driver } = await worker([Mail]);
  await due(Mail, numbered(30));
  await driver.runDue();
  await due(Mail, numbered(1), 'b');
  expect((await driver.advance('PT10S')).map((run) => run.workspaceId).sort()).toEqual(['a', 'a', 'b']);
});
