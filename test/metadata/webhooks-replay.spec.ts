import { expect, it } from '@jest/globals';
import { Replays } from 'tickwork/metadata';
import { Handlers } from 'tickwork/scheduling';
import { startWebhooks } from './webhooks-setup.js';

const ALL = { from: '2020-01-01T00:00:00Z' };

it('replays the subscribed events of a range, or one event', async () => {
  const { acme, subscribe, append, advance, clock } = await startWebhooks();
  for (const type of ['a.before', 'a.first', 'b.other', 'a.after']) {
    await append(type);
    clock.advance('PT1M');
  }
  const hook = await subscribe(['a.*']);
  const range = { from: '2027-01-01T12:01:00Z', to: '2027-01-01T12:03:00Z' };
  expect(await hook.post('replay', range)).toEqual({ queued: 1, replaying: false });
  await advance(0);
  await hook.post('replay', { eventId: (await acme.list('/v1/events'))[0].id });
  await advance(0);
  expect(hook.types()).toEqual(['a.first', 'a.before']);

  for (const [body, field] of [
    [{}, 'from'],
    [{ from: 'yesterday' }, 'from'],
    [{ from: range.to, to: range.from }, 'to'],
    [{ ...ALL, eventId: hook.id }, 'eventId'],
  ]) {
    expect(await hook.post('replay', body)).toMatchObject({ status: 400, errors: [{ field }] });
  }
});

it('loses nothing of a long range to a sweep that runs before it is queued', async () => {
  const { app, doors, sql, subscribe, append, advance, returnAt } = await startWebhooks({ retentionDays: 1 });
  const count = async (table) => Number((await sql(`SELECT count(*) FROM metadata.${table}`))[0].count);
  await append(...Array(10_001).fill('old'));
  const hook = await subscribe();
  await hook.post('disable');
  await doors.system((tx) => app.get(Handlers).hold(tx, 'metadata.replay-events', 'Workers are behind'));
  expect(await hook.post('replay', ALL)).toEqual({ queued: 5000, replaying: true });
  expect((await hook.post('replay', ALL)).status).toBe(409);

  await returnAt('2027-01-05T06:00:00Z');
  expect([await count('events'), await count('outbox')]).toEqual([10_001, 5000]);
  await doors.system((tx) => app.get(Handlers).release(tx, 'metadata.replay-events'));
  await advance(0);
  expect([await count('outbox'), (await hook.read()).replaying]).toEqual([10_001, false]);

  expect(await hook.post('discard')).toEqual({ count: 10_001 });
  await returnAt('2027-01-06T06:00:00Z');
  expect(await count('events')).toBe(0);
});

it('makes a sweep wait for a replay that has not committed', async () => {
  const { acme, app, subscribe, append, returnAt, someoneWaitsForALock } = await startWebhooks({ retentionDays: 1 });
  await append('old');
  const hook = await subscribe();
  const commit = await acme.uncommitted((tx) => app.get(Replays).start(tx, hook.id, ALL));
  await Promise.all([returnAt('2027-01-05T06:00:00Z'), someoneWaitsForALock().then(commit)]);
  expect(hook.types()).toEqual(['old']);
});
