import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { Ledger, MetadataModule } from 'tickwork/metadata';
import { Sweeps } from 'tickwork/scheduling';
import { startBusiness } from './business.js';

it.each([0, -1, 0.5, 1.5, NaN, '90', null])('refuses a retention of %p days', (retentionDays) => {
  expect(() => MetadataModule.forRoot({ retentionDays })).toThrow('retentionDays must be a whole number of days');
});

describe('the metadata.ledger sweep', () => {
  let business;
  afterEach(() => business.stop());

  const start = async (options = { retentionDays: 2 }) => {
    business = await startBusiness('2027-01-01T12:00:00Z', options);
    return business.workspace();
  };
  const append = (workspace, ...types) =>
    workspace.within((tx) =>
      business.app.get(Ledger).append(
        tx,
        types.map((type) => ({ type, data: {} })),
      ),
    );
  const kept = async () => (await business.sql('SELECT type FROM metadata.events ORDER BY 1')).map(({ type }) => type);
  const lastRun = async () =>
    (await business.doors.system((tx) => business.app.get(Sweeps).get(tx, 'metadata.ledger'))).lastRun;
  const read = async (workspace, query) => (await workspace.get(`/v1/events?${query}`)).body;

  it('removes at 05:20 UTC what is older than 90 days and in no outbox, and logs the count', async () => {
    const acme = await start({});
    await acme.create('/v1/endpoints', { url: 'https://example.com', eventTypes: ['held'] });
    business.clock.set('2027-01-02T05:19:59.999Z');
    await append(acme, 'old', 'held');
    await append(await business.workspace(), 'old');
    business.clock.advance(1);
    await append(acme, 'edge');
    await business.returnAt('2027-04-02T05:19:00Z');
    await append(acme, 'young');
    const log = jest.spyOn(Logger.prototype, 'log');
    const before = await kept();
    await business.driver.advanceTo('2027-04-02T05:20:00Z');

    expect([before, await kept()]).toEqual([
      ['edge', 'held', 'old', 'old', 'young'],
      ['edge', 'held', 'young'],
    ]);
    expect(await lastRun()).toMatchObject({ state: 'succeeded', passes: [{ changed: 2 }] });
    expect(JSON.stringify(log.mock.calls)).toMatch(/metadata\.ledger.*changed\D{1,2}2\b/);
  });

  it('removes nothing if it fails in any workspace', async () => {
    await append(await start(), 'old');
    await append(await business.workspace(), 'old');
    await business.sql(`CREATE UNIQUE INDEX second_workspace_fails ON metadata.removals (number)`);
    await business.returnAt('2027-01-05T06:00:00Z');
    expect([await kept(), (await lastRun()).state]).toEqual([['old', 'old'], 'failed']);
  });

  it('answers 410 to a cursor that it overtook, and only to such a one', async () => {
    const acme = await start();
    await append(acme, 'a', 'b');
    const [behind, caughtUp] = [await read(acme, 'limit=1'), await read(acme, '')];
    business.clock.set('2027-01-04T00:00:00Z');
    await append(acme, 'c');
    await business.returnAt('2027-01-05T06:00:00Z');

    const gone = await read(acme, `cursor=${behind.nextCursor}`);
    expect(gone.status).toBe(410);
    for (const query of [`cursor=${gone.nextCursor}`, `cursor=${caughtUp.nextCursor}`, '']) {
      expect(await read(acme, query)).toMatchObject({ data: [{ type: 'c' }] });
    }
  });

  it('answers 410 when it removed events that nobody had read', async () => {
    const acme = await start();
    const { nextCursor } = await read(acme, '');
    await append(acme, 'unread');
    await business.returnAt('2027-01-05T06:00:00Z');
    const gone = await read(acme, `cursor=${nextCursor}`);
    await append(acme, 'new');
    expect(gone.status).toBe(410);
    expect(await read(acme, `cursor=${gone.nextCursor}`)).toMatchObject({ data: [{ type: 'new' }] });
  });

  it('lets held events be read, and answers 410 if one goes before its turn', async () => {
    const acme = await start();
    const endpoint = await acme.create('/v1/endpoints', { url: 'https://example.com', eventTypes: ['held.*'] });
    await append(acme, 'held.one', 'held.two', 'old');
    await read(acme, '');
    await business.returnAt('2027-01-05T06:00:00Z');
    const { nextCursor } = await read(acme, 'limit=1');
    expect(await read(acme, `cursor=${nextCursor}`)).toMatchObject({ data: [{ type: 'held.two' }] });

    await acme.delete(`/v1/endpoints/${endpoint.id}`);
    await business.returnAt('2027-01-06T06:00:00Z');
    expect([await kept(), (await read(acme, `cursor=${nextCursor}`)).status]).toEqual([[], 410]);
  });
});
