import { Test } from '@nestjs/testing';
import { afterEach, expect, test } from '@jest/globals';
import { DataSource } from 'typeorm';
import { Doors, FinalFailure, Notices, RunHandler, Runs, Schedules, Snooze } from 'tickwork/scheduling';
import { SchedulingTestModule, TestDriver } from 'tickwork/testing';
import { HOUR, MINUTE } from '#foundation';
import { Gates } from '../../libs/scheduling/src/dispatch/gates.js';
import { Watchdog } from '../../libs/scheduling/src/notices/watchdog.js';
import { createDatabase } from '../support/database.js';

@RunHandler('broken')
class Broken {
  handle() {
    throw new FinalFailure('No route');
  }
}

@RunHandler('sleepy')
class Sleepy {
  handle() {
    throw new Snooze(HOUR);
  }
}

@RunHandler('limited', { rateLimit: { name: 'provider', max: 1, per: HOUR } })
class Limited {
  perform() {}
}

@RunHandler('elsewhere')
class Elsewhere {
  handle() {}
}

let stop;
afterEach(() => stop());

async function start(handler, ...workspaces) {
  const database = await createDatabase();
  const providers = [{ provide: DataSource, useValue: database.dataSource }];
  const module = await Test.createTestingModule({
    imports: [
      { module: class Database {}, global: true, providers, exports: providers },
      SchedulingTestModule.forRoot({ now: '2027-03-01T12:00:00Z' }),
    ],
    providers: [Broken, Sleepy, Limited],
  }).compile();
  module.useLogger(false);
  stop = () => module.close().finally(() => database.drop());
  await module.init();
  const doors = module.get(Doors);
  const schedule = { owner: { type: 'user', id: '1' }, timing: { kind: 'once', at: '2027-03-01T12:00:00Z' } };
  for (const workspace of workspaces)
    await doors.workspace(workspace, (tx) => module.get(Schedules).put(tx, handler, schedule));
  async function trouble() {
    await module.get(Watchdog).check();
    const { data } = await doors.system((tx) =>
      module.get(Notices).list(tx, { state: 'unresolved', subject: handler.name.toLowerCase() }),
    );
    return data.map(({ kind, causeCount }) => `${kind} ${causeCount}`);
  }
  return { module, doors, driver: module.get(TestDriver), trouble };
}

test('work is overdue while no worker runs, fails into one notice, and is resolved by dismissing it', async () => {
  const { module, doors, driver, trouble } = await start(Broken, 'a', 'b');
  driver.clock.advance(6 * MINUTE);
  expect(await trouble()).toEqual(['overdue 2']);
  const runs = await driver.runDue();
  expect(await trouble()).toEqual(['run-failed 2']);
  for (const { id, workspaceId } of runs) await doors.workspace(workspaceId, (tx) => module.get(Runs).dismiss(tx, id));
  expect(await trouble()).toEqual([]);
});

test('a handler that no worker has is missing after ten minutes', async () => {
  const { driver, trouble } = await start(Elsewhere, 'a');
  await driver.advance(9 * MINUTE);
  expect(await trouble()).toEqual([]);
  await driver.advance(MINUTE);
  expect(await trouble()).toEqual(['handler-missing 1']);
});

test('a run whose snooze has just ended is not overdue', async () => {
  const { driver, trouble } = await start(Sleepy, 'a');
  expect(await driver.runDue()).toMatchObject([{ state: 'queued' }]);
  driver.clock.advance(HOUR);
  expect(await trouble()).toEqual([]);
  driver.clock.advance(5 * MINUTE);
  expect(await trouble()).toContain('overdue 1');
});

test('a run that a rate limit has just let go is not overdue', async () => {
  const { module, driver, trouble } = await start(Limited, 'a', 'b');
  await driver.advance(HOUR - MINUTE);
  driver.clock.advance(2 * MINUTE);
  await module.get(Gates).round();
  expect(await trouble()).toEqual([]);
  expect(await driver.runDue()).toMatchObject([{ state: 'succeeded' }]);
});
