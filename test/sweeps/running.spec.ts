import { describe, expect, it } from '@jest/globals';
import { EVERY_MINUTE, finish, pass, sweepOf, useShop } from './shop.js';

const shop = useShop();

/** An apply that stops, with its transaction open, until it is let go. */
function pausing(apply = finish) {
  const gate = {};
  gate.reached = new Promise((resolve) => (gate.reach = resolve));
  const opened = new Promise((resolve) => (gate.open = resolve));
  gate.apply = async (batch) => (gate.reach(), await opened, apply(batch));
  return gate;
}

const noting = (name, calls) => ({ name, applyBatch: async () => (calls.push(name), { changed: 0, next: null }) });
const YEARLY = { kind: 'cron', expression: '0 0 1 1 *' };

describe('a sweep', () => {
  it('runs its passes in order on its timing, and lists its last and next run', async () => {
    const calls = [];
    const worker = await shop.worker(sweepOf([noting('b', calls), noting('a', calls)]));
    await worker.driver.advance('PT2M');
    expect(calls).toEqual(['b', 'a', 'b', 'a']);
    expect(await worker.call('list')).toMatchObject([
      {
        ...{ name: 'shop', timing: EVERY_MINUTE, passes: ['b', 'a'], nextRunAt: new Date('2027-03-01T12:03Z') },
        lastRun: { dueAt: new Date('2027-03-01T12:02Z'), state: 'succeeded', passes: [{ name: 'b' }, { name: 'a' }] },
      },
      { name: 'tickwork.history', lastRun: null },
    ]);
  });

  it('runs once on return from an outage', async () => {
    const calls = [];
    const worker = await shop.worker(
      sweepOf([noting('a', calls)], { timing: { kind: 'cron', expression: '20 5 * * *' } }),
    );
    shop.clock.advance('P3D');
    await worker.driver.runDue();
    expect(calls).toEqual(['a']);
  });

  it('never pauses itself', async () => {
    const worker = await shop.worker(sweepOf([pass({ discover: () => Promise.reject(new Error('No')) })]));
    expect((await worker.driver.advance('PT8M')).map(({ state }) => state)).toEqual(Array(8).fill('failed'));
    expect(await worker.call('get', 'shop')).toMatchObject({ paused: false });
  });

  it('has one run going and one pending, which "run now" joins', async () => {
    await shop.stock({ a: 1 });
    const gate = pausing();
    const [one, two] = [await shop.byHand([pass({ apply: gate.apply })]), await shop.byHand([pass()])];
    const going = one.run();
    await gate.reached;
    const pending = await two.run();
    expect(pending.state).toBe('queued');
    expect((await two.run()).id).toBe(pending.id);
    gate.open();
    await going;
    await two.driver.runDue();
    expect((await two.call('history', 'shop')).data.map(({ state }) => state)).toEqual(['succeeded', 'succeeded']);
    expect(await shop.done()).toEqual([1]);
  });

  it('ends the notice of a run that failed outside its passes', async () => {
    const worker = await shop.byHand([pass()]);
    await shop.sql('REVOKE INSERT ON tickwork.passes FROM tickwork_system');
    await worker.run();
    expect(await shop.causes()).toMatchObject([{ kind: 'sweep-failed', subject: 'sweep:shop' }]);
    await shop.sql('GRANT INSERT ON tickwork.passes TO tickwork_system');
    await worker.run();
    expect(await shop.causes()).toEqual([]);
  });
});

describe('a slot', () => {
  const workerWith = (apply, calls) =>
    shop.worker([
      ...sweepOf([pass({ apply, options: { timeout: 'PT1H' } })], { slot: 'shared', timing: YEARLY }),
      ...sweepOf([noting('other', calls)], { name: 'other', slot: 'shared', timing: YEARLY }),
    ]);

  it('keeps two sweeps apart across workers', async () => {
    await shop.stock({ a: 1 });
    const [gate, calls] = [pausing(), []];
    const [one, two] = [await workerWith(gate.apply, calls), await workerWith(finish, calls)];
    const going = one.run();
    await gate.reached;
    expect((await two.run('other')).state).toBe('queued');
    expect(calls).toEqual([]);
    gate.open();
    await going;
    await two.driver.advance('PT5S');
    expect(calls).toEqual(['other']);
  });

  it('survives a holder that stops answering, which cannot write when it wakes', async () => {
    await shop.stock({ a: 1 });
    const [gate, calls] = [pausing(), []];
    const [dead, alive] = [await workerWith(gate.apply, calls), await workerWith(finish, calls)];
    const going = dead.run();
    await gate.reached;
    await alive.run('other');
    shop.clock.advance('PT1M');
    await alive.driver.advance('PT5S');
    expect(calls).toEqual(['other']);
    expect(await shop.done()).toEqual([1]);
    gate.open();
    expect((await going).attempts.map(({ outcome }) => outcome)).toEqual(['lost', 'succeeded']);
    expect(await shop.done()).toEqual([1]);
    expect(await shop.sql('SELECT * FROM tickwork.set_aside_records')).toEqual([]);
  });
});

describe('what is refused', () => {
  it.each([
    [() => sweepOf([pass()], { slots: 'a' }), /Sweep shop .*slots is not known; did you mean slot/],
    [() => sweepOf([]), /passes must list 1 to 20/],
    [() => sweepOf([pass(), pass()]), /two passes named finish/],
    [() => sweepOf([pass({ options: { pagesize: 1 } })]), /did you mean pageSize/],
    [() => sweepOf([{ name: 'a' }]), /exactly one of the methods/],
    [() => sweepOf([pass()]).slice(0, 1), /must be among a module's providers/],
    [() => sweepOf([pass()], { timing: { kind: 'cron', expression: '61 * * * *' } }), /timing\.expression/],
    [() => [...sweepOf([pass()]), ...sweepOf([pass()])], /another sweep has this name/],
  ])('stops start-up: %#', async (providers, message) => {
    await expect(shop.worker(providers())).rejects.toThrow(message);
  });

  it('names an unknown sweep, pass or filter', async () => {
    const worker = await shop.byHand([pass()]);
    await expect(worker.call('runNow', 'shops')).rejects.toThrow('There is no sweep shops');
    await expect(worker.call('release', 'shop', { pass: 'finnish' })).rejects.toThrow(/did you mean finish/);
    await expect(worker.call('release', 'shop', { record: '1' })).rejects.toThrow(/record is not known/);
  });
});
