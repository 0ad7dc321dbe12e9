import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { DAY, HOUR, MINUTE } from '#foundation';
import { useInstallation } from './process.js';

const site = useInstallation();

const failIn = (first, last) =>
  site.sql(
    `INSERT INTO tickwork.causes SELECT 'run-failed', 'digest', 'w' || n, 'r' || r, 'No route', $3
     FROM generate_series($1::integer, $2) n, generate_series(1, 2) r`,
    [first, last, site.clock.now()],
  );

test('3,000 failing workspaces, seen by four processes, make one notice and one message', async () => {
  const processes = await Promise.all([1, 2, 3, 4].map(() => site.start()));
  for (const first of [1, 1001, 2001]) {
    await failIn(first, first + 999);
    await Promise.all(processes.map((process) => process.check()));
    site.clock.move(MINUTE);
  }
  site.clock.move(DAY);
  await processes[0].check();
  expect(await processes[0].list()).toMatchObject([
    { state: 'open', workspaceId: null, message: '6,000 causes in 3,000 workspaces. One of them: No route' },
  ]);
  expect(site.announced()).toHaveLength(1);
});

test('a list is right with no round in between, and follows the causes that are left', async () => {
  const app = await site.start();
  await app.raise('a', { message: 'In a' });
  await app.raise('b', { message: 'In b' });
  expect(await app.list()).toMatchObject([{ workspaceId: null, causeCount: 2, workspaceCount: 2 }]);
  await app.clear('a');
  expect(await app.list()).toMatchObject([{ state: 'open', workspaceId: 'b', message: 'In b', causeCount: 1 }]);
  await app.raise('b', { message: 'Reworded' });
  expect(await app.list()).toMatchObject([{ message: 'Reworded', causeCount: 1 }]);
  await app.clear('b');
  expect(await app.list()).toMatchObject([
    { state: 'resolved', workspaceId: 'b', message: 'Reworded', resolvedAt: site.clock.now() },
  ]);
  expect(await app.list({ state: 'unresolved' })).toEqual([]);
});

test('a cause is rolled back with its transaction, and one that commits late is still seen', async () => {
  const app = await site.start();
  const cause = { kind: 'sync-failed', subject: 'crm', message: 'It broke' };
  const failing = app.doors.workspace('a', (tx) =>
    app.notices.raise(tx, cause).then(() => Promise.reject(new Error('No'))),
  );
  await expect(failing).rejects.toThrow('No');
  expect(await app.list()).toEqual([]);
  await app.doors.workspace('a', async (tx) => {
    await app.notices.raise(tx, cause);
    await app.raise('b');
    expect(await app.list()).toMatchObject([{ causeCount: 1 }]);
  });
  expect(await app.list()).toMatchObject([{ causeCount: 2 }]);
});

test("a workspace can neither touch another's causes nor read notices, before or after raising", async () => {
  const app = await site.start();
  await app.raise('a');
  await app.clear('b', { workspaceId: 'a' });
  await expect(app.raise('b', { workspaceId: 'a', ref: 'x' })).rejects.toThrow('row-level security');
  const reading = app.doors.workspace('b', async (tx) => {
    await app.notices.raise(tx, { kind: 'other', subject: 'crm', message: 'Mine' });
    return app.notices.list(tx);
  });
  await expect(reading).rejects.toThrow('permission denied');
  expect(await app.list()).toMatchObject([{ workspaceId: 'a', causeCount: 1 }]);
});

test('a cause that ended before anyone looked is still told', async () => {
  const app = await site.start();
  await app.raise('a');
  await app.clear('a');
  await app.check();
  expect(await app.list()).toMatchObject([{ state: 'resolved', workspaceId: 'a', message: 'It broke', causeCount: 0 }]);
  expect(site.announced()).toEqual([expect.stringContaining('[live] sync-failed: crm (since resolved). It broke')]);
});

test('a flapping cause keeps one notice and sends one message, and a second if it has come to stay', async () => {
  const app = await site.start();
  for (let flap = 0; flap < 10; flap++) {
    await app.raise('a');
    await app.check();
    await app.clear('a');
    await app.check();
    site.clock.move(MINUTE);
  }
  await app.raise('a');
  await app.check();
  expect(site.announced()).toHaveLength(1);
  for (const wait of [HOUR, DAY]) {
    site.clock.move(wait);
    await app.check();
    expect(site.announced()).toHaveLength(2);
  }
  expect(await app.list()).toMatchObject([{ state: 'open' }]);
});

test('an acknowledgement holds for the causes that it saw, and a later cause opens the notice again', async () => {
  const app = await site.start();
  await app.raise('a');
  await app.check();
  const [{ id }] = await app.list();
  await app.acknowledge(id, 'on-call');
  expect(await app.acknowledge(id, 'another')).toMatchObject({ state: 'acknowledged', acknowledgedBy: 'on-call' });
  site.clock.move(7 * DAY);
  await app.raise('a');
  await app.check();
  expect(await app.list({ state: 'acknowledged' })).toHaveLength(1);
  await app.raise('b');
  await app.check();
  expect(await app.list()).toMatchObject([{ id, state: 'open', acknowledgedBy: null, causeCount: 2 }]);
  expect(site.announced()).toHaveLength(2);
});

test('trouble that returns much later is a new notice, and old ones leave nothing behind', async () => {
  const app = await site.start();
  for (let round = 0; round < 2; round++) {
    await app.raise('a');
    await app.check();
    await app.clear('a');
    await app.check();
    site.clock.move(2 * HOUR);
  }
  expect(await app.list()).toHaveLength(2);
  expect(site.announced()).toHaveLength(2);
  site.clock.move(30 * DAY);
  await app.check();
  for (const table of ['notices', 'notice_deliveries', 'cause_changes', 'cause_counts']) {
    expect(await site.sql(`SELECT * FROM tickwork.${table}`)).toEqual([]);
  }
});

test('notices and causes come in pages', async () => {
  const app = await site.start();
  await failIn(1, 3);
  const [{ id }] = await app.list();
  site.clock.move(1);
  await app.raise('a');
  await app.doors.system(async (tx) => {
    const newest = await app.notices.list(tx, { limit: 1 });
    expect(newest.data).toMatchObject([{ kind: 'sync-failed' }]);
    expect(await app.notices.list(tx, { cursor: newest.nextCursor })).toMatchObject({
      data: [{ id }],
      nextCursor: null,
    });
    const first = await app.notices.causes(tx, id, { limit: 3 });
    const rest = await app.notices.causes(tx, id, { limit: 3, cursor: first.nextCursor });
    expect([...first.data, ...rest.data].map((cause) => cause.workspaceId + cause.ref).join()).toBe(
      'w1r1,w1r2,w2r1,w2r2,w3r1,w3r2',
    );
    expect(rest.nextCursor).toBeNull();
    await expect(app.notices.causes(tx, id, { cursor: 'nonsense' })).rejects.toThrow('cursor is not');
  });
  expect(await app.list({ kind: 'run-failed' })).toMatchObject([{ id }]);
});

test('bad input is refused by name', async () => {
  const app = await site.start();
  await expect(app.raise('a', { kind: 'two words' })).rejects.toThrow('kind must be');
  await expect(app.raise('a', { message: undefined })).rejects.toThrow('message must be');
  await expect(app.list({ state: 'opne' })).rejects.toThrow('did you mean open?');
  await expect(app.acknowledge('nothing', ' ')).rejects.toThrow('by must be');
  await expect(app.acknowledge('nothing', 'on-call')).rejects.toThrow('There is no notice');
});

test('after any raising and clearing, the unresolved notices count exactly the causes', async () => {
  const app = await site.start();
  const step = fc.tuple(
    fc.constantFrom('raise', 'raise', 'clear', 'check'),
    fc.constantFrom('a', 'b', 'c'),
    fc.record({ subject: fc.constantFrom('x', 'y'), ref: fc.constantFrom('1', '2') }),
    fc.constantFrom(0, MINUTE, 2 * HOUR),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 20 }), async (steps) => {
    for (const [action, workspace, cause, wait] of steps) {
      await app[action](workspace, cause);
      site.clock.move(wait);
    }
    const listed = (await app.list({ state: 'unresolved' })).map(
      (notice) => `${notice.subject} ${notice.causeCount} ${notice.workspaceCount}`,
    );
    const counted = await site.sql(
      `SELECT concat_ws(' ', subject, count(*), count(DISTINCT workspace_id)) AS line FROM tickwork.causes GROUP BY subject`,
    );
    expect(listed.sort()).toEqual(counted.map(({ line }) => line).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});
