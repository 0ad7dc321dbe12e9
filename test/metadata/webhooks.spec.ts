import { describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { Runs } from 'tickwork/scheduling';
import { eventually } from '../support/http.js';
import { startWebhooks } from './webhooks-setup.js';

const HOUR = 3_600_000;
const verifies = (secret, { body, headers }) => {
  try {
    return Boolean(new Webhook(secret).verify(body, headers));
  } catch {
    return false;
  }
};

describe('a delivery', () => {
  it('is signed, logged, sent once, and only to those that subscribe', async () => {
    // The verifier goes by the machine's time.
    const { acme, subscribe, append, advance, sql, workspace } = await startWebhooks({ now: new Date() });
    const [reports, others] = [await subscribe(['report.*']), await subscribe(['other'])];
    await append('report.due');
    await advance('PT1M');

    const [event] = await acme.list('/v1/events');
    const [{ body, headers, path }] = reports.requests;
    expect(new Webhook(reports.secret).verify(body, headers)).toEqual({
      id: event.id,
      type: 'report.due',
      timestamp: event.occurredAt,
      data: { name: 'Zoë' },
    });
    expect([path, headers['webhook-id'], reports.requests.length, others.requests]).toEqual(['/hook', event.id, 1, []]);
    expect(verifies(others.secret, reports.requests[0])).toBe(false);
    expect(await reports.attempts()).toMatchObject([
      { eventId: event.id, number: 1, outcome: 'delivered', status: 204 },
    ]);
    expect(await reports.entries()).toEqual([]);
    expect(await sql(`SELECT id FROM tickwork.schedules WHERE owner_type = 'endpoint'`)).toEqual([]);

    expect(await reports.read()).not.toHaveProperty('secret');
    for (const { secrets } of await sql('SELECT secrets FROM metadata.endpoints'))
      expect(secrets.includes('whsec_')).toBe(false);
    const stranger = await workspace();
    for (const route of ['', '/entries', '/attempts'])
      expect((await stranger.get(reports.path + route)).status).toBe(404);
    for (const action of ['enable', 'disable', 'rotate-secret', 'retry', 'discard']) {
      expect((await stranger.post(`${reports.path}/${action}`)).status).toBe(404);
    }
  });

  it('carries both signatures while a rotated secret overlaps', async () => {
    const { subscribe, append, advance } = await startWebhooks({ now: new Date() });
    const hook = await subscribe();
    const { secret } = await hook.post('rotate-secret', { overlap: 'PT1M' });
    for (const type of ['during', 'after']) {
      await append(type);
      await advance('PT1M');
    }
    expect(hook.requests.map((request) => [verifies(hook.secret, request), verifies(secret, request)])).toEqual([
      [true, true],
      [false, true],
    ]);
  });

  it('sends a backlog of several pages once each, over few connections, and bounds the log', async () => {
    const { subscribe, append, advance, network, sql } = await startWebhooks();
    const hook = await subscribe();
    await append('first', 'second');
    await advance(0);
    await sql('UPDATE metadata.endpoints SET attempts_logged = 98901');
    await append(...Array(1100).fill('many'));
    await advance(0);
    expect([hook.requests.length, new Set(hook.requests.map(({ body }) => body)).size]).toEqual([1102, 1102]);
    expect(network.dialled.length).toBeLessThanOrEqual(40);
    const positions = (await hook.attempts('limit=500')).map(({ position }) => position);
    expect([positions.length, positions[0], positions.at(-1)]).toEqual([1101, 2, 100_001]);
  });

  it('does not wait for an endpoint that hangs, which times out', async () => {
    const { subscribe, append, advance, clock } = await startWebhooks();
    const [slow, quick] = [await subscribe(), await subscribe()];
    slow.answer = () => {};
    await append('one');
    const working = advance(0);
    await eventually(async () => (await quick.attempts()).length === 1 && slow.requests.length === 1);
    clock.advance('PT15S');
    await working;
    expect(await slow.attempts()).toMatchObject([
      { status: null, detail: 'No answer within 15 seconds', durationMs: 15_000 },
    ]);
  });

  it('is not stranded by a run that was cancelled, which can record nothing', async () => {
    const { acme, app, subscribe, append, advance } = await startWebhooks();
    const hook = await subscribe();
    const runs = app.get(Runs);
    hook.answer = async (response) => {
      hook.answerWith(200);
      await acme.within(async (tx) => runs.cancel(tx, (await runs.list(tx, { state: 'running' })).data[0].id));
      response.end();
    };
    await append('one');
    await advance(0);
    expect([await hook.attempts(), (await hook.entries()).length]).toEqual([[], 1]);
    await advance('PT10M');
    expect([hook.types(), await hook.entries()]).toEqual([['one', 'one'], []]);
  });
});

describe('a failure', () => {
  it('is retried for three days, then disables the endpoint, whose entries wait until it is enabled', async () => {
    const { subscribe, append, advance, openNotices } = await startWebhooks({ now: '2027-01-01T12:00:00Z' });
    const hook = await subscribe();
    hook.answerWith(500, {}, 'Out of\0order');
    await append('early');
    await advance('P4D');

    const attempts = await hook.attempts('outcome=failed');
    const hours = (new Date(attempts.at(-1).startedAt) - new Date(attempts[0].startedAt)) / HOUR;
    expect(attempts.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    expect([hours > 75, hours < 84, attempts[0].detail]).toEqual([true, true, 'Out of\uFFFDorder']);
    expect([(await hook.read()).state, await openNotices()]).toEqual(['disabled', ['endpoint-disabled']]);

    hook.answerWith(200);
    await append('late');
    await advance('P1D');
    expect(hook.requests).toHaveLength(10);
    expect(await hook.post('enable')).toMatchObject({ state: 'enabled', failingSince: null });
    await advance(0);
    expect([hook.types().slice(10).sort(), await openNotices()]).toEqual([['early', 'late'], []]);
  });

  it('of one event holds up no other, and ends in a notice until it is discarded', async () => {
    const { subscribe, append, advance, openNotices } = await startWebhooks();
    const hook = await subscribe();
    hook.answer = (response, { type }) => response.writeHead(type === 'bad' ? 400 : 200).end();
    await append('bad');
    await advance('P1D');
    await append('good');
    await advance(0);
    expect(hook.types().at(-1)).toBe('good');
    await advance('P5D');

    const [entry] = await hook.entries();
    expect(entry).toMatchObject({ attempts: 10, nextAttemptAt: null });
    expect([(await hook.read()).state, await openNotices()]).toEqual(['enabled', ['webhook-undelivered']]);
    expect([await hook.post('discard', { eventId: entry.id }), await openNotices()]).toEqual([{ count: 1 }, []]);
  });

  it.each(['600', 'Fri, 01 Jan 2027 12:10:00 GMT'])('with Retry-After: %s holds the whole endpoint', async (wait) => {
    const { subscribe, append, advance } = await startWebhooks();
    const hook = await subscribe();
    hook.answerWith(429, { 'retry-after': wait });
    await append(...Array(40).fill('many'));
    await advance(0);
    hook.answerWith(200);
    await advance('PT9M59S');
    expect(hook.requests).toHaveLength(16);
    await advance('PT1S');
    expect([hook.requests.length, await hook.entries()]).toEqual([56, []]);
  });

  it('with 410 disables at once, and a new URL gets what waits', async () => {
    const { acme, network, subscribe, append, advance, openNotices } = await startWebhooks();
    const [hook, moved] = [await subscribe(), await network.receiver()];
    hook.answerWith(410);
    await append('one');
    await advance('PT1H');
    expect([hook.requests.length, await openNotices()]).toEqual([1, ['endpoint-disabled']]);
    await acme.patch(hook.path, { url: moved.url });
    await hook.post('enable');
    await advance(0);
    expect(moved.types()).toEqual(['one']);
  });
});
