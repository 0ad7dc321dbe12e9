import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { IsInt } from 'class-validator';
import { RunHandler, type Run } from 'tickwork/scheduling';
import { startEngine } from '../support/engine.js';
import { halfPast, owner, shareEngine, states } from './fixture.js';

class Charge {
  @IsInt() amount!: number;
}

@RunHandler('charge', { payload: Charge })
class Charging {
  handle({ payload }: Run<Charge>) {
    return payload instanceof Charge && payload.amount;
  }
}

/** A version of the handler that takes any payload. */
@RunHandler('charge')
class Lenient {
  handle() {}
}

const t = shareEngine([Charging]);
const { schedules, advance, runDue, history, notices } = t;
const charge = (payload) => schedules.put(Charging, { owner, timing: halfPast, payload });

async function storeUnreadable() {
  const { id } = await charge({ amount: 1 });
  await t.engine.sql(`UPDATE tickwork.schedules SET payload = '{"cents": 1}'`);
  return id;
}

test('a payload is checked on save, and arrives as an instance of its class', async () => {
  await expect(charge({ amount: '5' })).rejects.toThrow('payload.amount');
  await expect(charge({ amount: 5, extra: 1 })).rejects.toThrow('payload.extra');
  await expect(charge(undefined)).rejects.toThrow('payload.amount');
  const { id } = await charge({ amount: 5 });
  await expect(schedules.change(id, { payload: {} })).rejects.toThrow('payload.amount');
  expect(await advance('PT1H')).toMatchObject([{ result: 5 }]);
});

test('one that is invalid on run waits ten minutes, then pauses with a notice, and a put mends it', async () => {
  const id = await storeUnreadable();
  await advance('PT39M59S');
  expect((await schedules.get(id)).state).toBe('active');
  await advance('PT1S');
  expect(await schedules.get(id)).toMatchObject({ state: 'paused', pause: { cause: 'invalid' } });
  expect(await notices('schedule-paused')).toMatchObject([{ message: expect.stringContaining('payload') }]);
  expect(await history()).toMatchObject([{ state: 'queued', attempts: [] }]);
  await charge({ amount: 7 });
  await schedules.resume(id);
  expect(await runDue()).toMatchObject([{ state: 'succeeded', result: 7 }]);
});

test('a newer worker takes it within that time', async () => {
  await storeUnreadable();
  await advance('PT35M');
  const newer = await startEngine({ providers: [Lenient], database: t.engine.database, now: t.engine.clock });
  expect(states(await newer.driver.advance('PT1M').finally(newer.stop))).toEqual(['00:30 succeeded']);
});

test('the compiler types a payload from its handler', async () => {
  const compiling = promisify(execFile)(process.execPath, [
    'node_modules/typescript/bin/tsc',
    '-p',
    'test/scheduling/typing',
  ]);
  expect(await compiling.catch((error) => error)).toEqual({ stdout: '', stderr: '' });
}, 180_000);
