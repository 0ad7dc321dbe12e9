import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { EmitEventHandler, Endpoints, Ledger } from 'tickwork/metadata';
import { Schedules } from 'tickwork/scheduling';
import { startBusiness } from './business.js';

let business, ledger, acme;
beforeAll(async () => {
  business = await startBusiness('2027-01-01T12:00:00Z');
  ledger = business.app.get(Ledger);
});
beforeEach(async () => void (acme = await business.workspace()));
afterAll(() => business.stop());

const appending =
  (...types) =>
  (tx) =>
    ledger.append(
      tx,
      types.map((type) => ({ type, data: {} })),
    );
const append = (...types) => acme.within(appending(...types));
const read = async (query = '') => (await acme.get(`/v1/events?${query}`)).body;
const typesOf = (page) => page.data.map(({ type }) => type);

describe('reading the ledger', () => {
  it('goes on from the cursor of an empty ledger, in pages, in the order of appending', async () => {
    const empty = await read();
    await append('a', 'b', 'c');
    const first = await read(`limit=2&cursor=${empty.nextCursor}`);
    const second = await read(`limit=2&cursor=${first.nextCursor}`);
    expect([empty, first, second].map((page) => [typesOf(page), page.hasMore])).toEqual([
      [[], false],
      [['a', 'b'], true],
      [['c'], false],
    ]);
  });

  it('gives a reader the event that commits after a later one was read', async () => {
    const commit = await acme.uncommitted(appending('slow'));
    await append('quick');
    const first = await read();
    await commit();
    expect([typesOf(first), typesOf(await read(`cursor=${first.nextCursor}`))]).toEqual([['quick'], ['slow']]);
  });

  it('gives readers who race with writers each event once, in one order', async () => {
    let writing = true;
    const follow = async () => {
      const seen = [];
      for (let query = '', last = false; !last;) {
        const wasWriting = writing;
        const page = await read(`limit=7${query}`);
        seen.push(...typesOf(page));
        query = `&cursor=${page.nextCursor}`;
        last = !wasWriting && !page.hasMore;
      }
      return seen;
    };
    const readers = [follow(), follow(), follow()];
    const types = Array.from({ length: 150 }, (_, n) => `e${n}`);
    await Promise.all(
      [0, 1, 2, 3, 4].map(async (n) => {
        for (const type of types.slice(n * 30, n * 30 + 30)) await append(type);
      }),
    );
    writing = false;
    const [first, ...others] = await Promise.all(readers);
    expect(first.toSorted()).toEqual(types.toSorted());
    expect(others).toEqual([first, first]);
  });

  it('finds a rare type behind thousands of unread events', async () => {
    await append(...Array(5000).fill('common'), 'rare');
    expect(await read('type=rare')).toMatchObject({ data: [{ type: 'rare' }], hasMore: false });
  });

  it('reads a burst that the statistics have not seen, within the statement timeout', async () => {
    const fresh = await startBusiness('2027-01-01T12:00:00Z');
    try {
      const workspaces = await Promise.all(Array.from({ length: 20 }, () => fresh.workspace()));
      for (const workspace of workspaces) await workspace.within(appending('first'));
      await fresh.sql('ALTER TABLE metadata.events SET (autovacuum_enabled = false); ANALYZE');
      await workspaces[0].within((tx) => ledger.append(tx, Array(100_000).fill({ type: 'burst', data: {} })));
      expect((await workspaces[0].get('/v1/events?limit=1000')).body.data).toHaveLength(1000);
    } finally {
      await fresh.stop();
    }
  });

  it("shows no other workspace's events, and refuses its cursor", async () => {
    await append('secret');
    const { nextCursor } = await read();
    acme = await business.workspace();
    expect((await read()).data).toEqual([]);
    for (const cursor of [nextCursor, 'nonsense']) {
      expect(await read(`cursor=${cursor}`)).toMatchObject({
        status: 400,
        detail: 'cursor is not a cursor of this ledger',
      });
    }
  });

  it('keeps no event of a change that is rolled back', async () => {
    const failing = acme.within((tx) => appending('undone')(tx).then(() => Promise.reject(new Error('No'))));
    await expect(failing).rejects.toThrow('No');
    await append('done');
    expect(typesOf(await read())).toEqual(['done']);
  });

  it('lets nobody rewrite an event', async () => {
    await expect(acme.within((tx) => tx.query(`UPDATE metadata.events SET type = 'x'`))).rejects.toThrow(
      'permission denied',
    );
  });
});

describe('the outbox', () => {
  const subscribe = (...eventTypes) => acme.create('/v1/endpoints', { url: 'https://example.com/hook', eventTypes });
  const entries = async (endpoint) => {
    const sql =
      'SELECT type FROM metadata.outbox JOIN metadata.events ON id = event_id WHERE endpoint_id = $1 ORDER BY 1';
    return (await business.sql(sql, [endpoint.id])).map(({ type }) => type);
  };

  it('gets one entry for each endpoint that subscribes, until the endpoint is removed', async () => {
    const endpoints = [await subscribe('*', 'a.one'), await subscribe('a.*'), await subscribe('a.one')];
    await append('a.one', 'a.two', 'ab');
    await (await business.workspace()).within(appending('a.one'));
    expect(await Promise.all(endpoints.map(entries))).toEqual([
      ['a.one', 'a.two', 'ab'],
      ['a.one', 'a.two'],
      ['a.one'],
    ]);
    expect((await acme.delete(`/v1/endpoints/${endpoints[0].id}`)).status).toBe(204);
    expect(await entries(endpoints[0])).toEqual([]);
    expect(await acme.list('/v1/endpoints')).toHaveLength(2);
  });

  it('does not fail an append whose endpoint is being removed', async () => {
    const endpoint = await subscribe('*');
    const commit = await acme.uncommitted((tx) => business.app.get(Endpoints).remove(tx, endpoint.id));
    await Promise.all([append('a'), business.someoneWaitsForALock().then(commit)]);
    expect([typesOf(await read()), await entries(endpoint)]).toEqual([['a'], []]);
  });

  it.each([
    [{ url: 'ftp://example.com' }, 'url'],
    [{ eventTypes: [] }, 'eventTypes'],
    [{ eventTypes: ['a*'] }, 'eventTypes'],
  ])('refuses an endpoint with %j', async (change, field) => {
    const { body } = await acme.post('/v1/endpoints', { url: 'https://example.com', eventTypes: ['*'], ...change });
    expect(body).toMatchObject({ status: 400, errors: [{ field }] });
  });
});

describe('metadata.emit-event', () => {
  const schedule = (payload) =>
    acme.within((tx) =>
      business.app.get(Schedules).put(tx, EmitEventHandler, {
        owner: { type: 'report', id: '1' },
        timing: { kind: 'every', interval: 'PT10S', start: '2027-01-01T12:00:10' },
        payload,
      }),
    );

  it('appends one event a run, on time, with its data as given', async () => {
    const data = { constructor: 'x', list: [{ constructor: { a: 1 } }, null], text: '' };
    await schedule({ type: 'report.due', data });
    await business.driver.advance('PT25S');
    expect((await read()).data).toEqual(
      ['10', '20'].map((second) => ({
        id: expect.any(String),
        type: 'report.due',
        data,
        occurredAt: `2027-01-01T12:00:${second}.000Z`,
      })),
    );
  });

  it.each(['checkout.expired', 'Invoice.prepared'])('refuses the reserved type %s', (type) =>
    expect(schedule({ type })).rejects.toThrow('payload.type is reserved'),
  );
});
