import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { Ledger, MetadataModule, Retention } from 'tickwork/metadata';
import { Notices, Sweeps } from 'tickwork/scheduling';
import { lowestId } from '#foundation';
import { removeEvents } from '../../libs/metadata/src/retention/retention.sql.js';
import { Watchdog } from '../../libs/scheduling/src/notices/watchdog.js';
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
  const notices = async () => {
    const page = await business.doors.system((tx) => business.app.get(Notices).list(tx, { state: 'unresolved' }));
    return page.data.filter(({ subject }) => subject.includes('metadata.ledger'));
  };
  const kinds = async () => (await notices()).map(({ kind }) => kind).sort();
  /** Leaves entries for these events in the outbox of an endpoint that is sent nothing. */
  const hold = async (workspace, type) => {
    const endpoint = await workspace.create('/v1/endpoints', { url: 'https://example.com', eventTypes: [type] });
    expect((await workspace.post(`/v1/endpoints/${endpoint.id}/disable`)).status).toBe(200);
    return endpoint;
  };

  it('removes at 05:20 UTC what is older than 90 days and in no outbox, and logs the count', async () => {
    const acme = await start({});
    await hold(acme, 'held');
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
    expect(await lastRun()).toMatchObject({ state: 'succeeded', passes: [{ changed: 2 }, { error: null }] });
    expect(JSON.stringify(log.mock.calls)).toMatch(/metadata\.ledger.*changed\D{1,2}2\b/);
  });

  it('removes nothing if it fails in any workspace', async () => {
    await append(await start(), 'old');
    await append(await business.workspace(), 'old');
    await business.sql(`CREATE UNIQUE INDEX second_workspace_fails ON metadata.removals (number)`);
    await business.returnAt('2027-01-05T06:00:00Z');
    expect([await kept(), (await lastRun()).state]).toEqual([['old', 'old'], 'failed']);
    expect(await kinds()).toEqual(['pass-failed']);

    await business.sql('DROP INDEX metadata.second_workspace_fails');
    await business.returnAt('2027-01-06T06:00:00Z');
    expect([await kept(), await kinds()]).toEqual([[], []]);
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
    const endpoint = await hold(acme, 'held.*');
    await append(acme, 'held.one', 'held.two', 'old');
    await read(acme, '');
    await business.returnAt('2027-01-05T06:00:00Z');
    const { nextCursor } = await read(acme, 'limit=1');
    expect(await read(acme, `cursor=${nextCursor}`)).toMatchObject({ data: [{ type: 'held.two' }] });

    await acme.delete(`/v1/endpoints/${endpoint.id}`);
    await business.returnAt('2027-01-06T06:00:00Z');
    expect([await kept(), (await read(acme, `cursor=${nextCursor}`)).status]).toEqual([[], 410]);
  });

  it('is overdue while no worker runs, runs once on return, and is harmless to repeat', async () => {
    await append(await start(), 'old');
    business.clock.set('2027-01-09T12:00:00Z');
    await business.app.get(Watchdog).check();
    expect(await kinds()).toContain('overdue');

    const sweeps = business.app.get(Sweeps);
    await business.driver.runDue();
    await business.doors.system((tx) => sweeps.runNow(tx, 'metadata.ledger'));
    await business.driver.runDue();
    await business.app.get(Watchdog).check();
    const { data } = await business.doors.system((tx) => sweeps.history(tx, 'metadata.ledger'));
    const counts = data.filter(({ state }) => state === 'succeeded').map(({ passes }) => passes[0].changed);
    expect([counts.sort(), await kept(), await kinds()]).toEqual([[0, 1], [], []]);
  });

  it.each([0, -3])('refuses a stored window of %i days, and removes nothing', async (days) => {
    await append(await start(), 'old');
    const acme = await business.workspace();
    await append(acme, 'old');
    await business.sql('INSERT INTO metadata.ledger_heads (workspace_id, retention_days) VALUES ($1, $2)', [
      acme.id,
      days,
    ]);
    await business.returnAt('2027-01-05T06:00:00Z');
    expect(await kept()).toEqual(['old', 'old']);
    expect((await lastRun()).passes[0].error).toContain(`workspace ${acme.id} must be a whole number of days`);
  });

  it('raises a notice for an event held past the window, which ends within five minutes of its release', async () => {
    const acme = await start();
    const [stuck, lagging] = [await hold(acme, 'old'), await hold(acme, 'young')];
    await append(acme, 'old');
    business.clock.set('2027-01-05T00:00:00Z');
    await append(acme, 'young');
    await business.returnAt('2027-01-05T06:00:00Z');
    await business.driver.advance('PT10M');
    const [notice, ...others] = await notices();
    expect([notice.kind, notice.workspaceId, others]).toEqual(['event-held', acme.id, []]);
    expect([notice.message.includes(stuck.id), notice.message.includes(lagging.id)]).toEqual([true, false]);

    await acme.delete(`/v1/endpoints/${stuck.id}`);
    await business.driver.advance('PT5M');
    expect(await notices()).toEqual([]);
  });

  it('takes a large workspace in steps that pass over held events, and blocks no append meanwhile', async () => {
    const acme = await start();
    await hold(acme, 'held');
    for (const type of ['held', 'held', 'held', 'old', 'old', 'held', 'old']) {
      await append(acme, type);
      business.clock.advance(1);
    }
    const now = business.clock.now();
    const steps = [];
    const commit = await acme.uncommitted(async (tx) => {
      do {
        const after = steps.at(-1)?.next ?? null;
        steps.push(await removeEvents(tx, { ownDays: null, after, bound: lowestId(now), most: 2, now }));
      } while (steps.at(-1).next);
    });
    await append(acme, 'held', 'young');
    await commit();
    expect(steps.map(({ removed }) => removed)).toEqual([0, 1, 2]);
    expect(await kept()).toEqual([...Array(5).fill('held'), 'young']);
  });

  it('reads none of the events that stay', async () => {
    const acme = await start();
    await append(acme, 'old', 'old');
    business.clock.advance(1);
    const now = business.clock.now();
    await append(acme, ...Array(2000).fill('young'));
    const fetched = `SELECT (seq_tup_read + idx_tup_fetch)::integer AS count FROM pg_stat_xact_user_tables WHERE relname = 'events'`;
    await acme.within(async (tx) => {
      const [before] = await tx.query(fetched);
      const { removed } = await removeEvents(tx, { ownDays: null, after: null, bound: lowestId(now), most: 100, now });
      const [after] = await tx.query(fetched);
      expect(removed).toBe(2);
      expect(after.count - before.count).toBeGreaterThanOrEqual(2);
      expect(after.count - before.count).toBeLessThan(20);
    });
  });

  describe("a workspace's own window", () => {
    const setWindow = async (workspace, change) => (await workspace.patch('/v1/retention', change)).body;

    it('shows first what it would remove, then removes just that, in that workspace alone', async () => {
      const acme = await start({});
      await hold(acme, 'held');
      await append(acme, 'old', 'old', 'held');
      await append(await business.workspace(), 'other');
      await business.returnAt('2027-01-11T06:00:00Z');
      await append(acme, 'young');

      const preview = { days: 10, sweepAt: '2027-01-12T05:20:00.000Z', removes: 2, held: 1, isExact: true };
      expect((await acme.get('/v1/retention/preview?days=10')).body).toEqual(preview);
      expect(await setWindow(acme, { days: 10 })).toMatchObject({ status: 409, ...preview });
      expect((await acme.get('/v1/retention')).body).toEqual({ days: 90, isOwn: false, defaultDays: 90 });
      expect(await setWindow(acme, { days: 11 })).toMatchObject({ days: 11, isOwn: true });
      expect(await setWindow(acme, { days: 10, confirm: true })).toMatchObject({ days: 10, isOwn: true });
      await business.returnAt(preview.sweepAt);
      expect(await kept()).toEqual(['held', 'other', 'young']);
    });

    it('keeps events longer than the default, and warns before it goes back', async () => {
      const acme = await start();
      await setWindow(acme, { days: 30 });
      await append(acme, 'old');
      await business.returnAt('2027-01-10T06:00:00Z');
      expect(await setWindow(acme, { days: null })).toMatchObject({ status: 409, days: 2, removes: 1 });
      expect(await setWindow(acme, { days: null, confirm: true })).toMatchObject({ days: 2, isOwn: false });
    });

    it('is honoured when it commits while the sweep waits for the workspace', async () => {
      const acme = await start();
      await append(acme, 'old');
      const commit = await acme.uncommitted((tx) => business.app.get(Retention).set(tx, { days: 30 }));
      await Promise.all([business.returnAt('2027-01-10T06:00:00Z'), business.someoneWaitsForALock().then(commit)]);
      expect([await kept(), (await lastRun()).state]).toEqual([['old'], 'succeeded']);
    });

    it('is refused unless it is a whole number of days', async () => {
      const acme = await start();
      const refusal = { status: 400, errors: [{ field: 'days' }] };
      for (const days of [0, -1, 1.5, '30', 36_501, undefined]) {
        expect(await setWindow(acme, { days })).toMatchObject(refusal);
      }
      for (const query of ['', 'days=', 'days=0', 'days=1.5', 'days=30d']) {
        expect((await acme.get(`/v1/retention/preview?${query}`)).body).toMatchObject(refusal);
      }
    });
  });
});
