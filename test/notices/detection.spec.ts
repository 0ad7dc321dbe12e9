import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { DAY, HOUR, MINUTE } from '#foundation';
import { HandlerRegistry } from '../../libs/scheduling/src/handlers/handler-registry.js';
import { useInstallation } from './process.js';

const site = useInstallation();
const at = (ms) => new Date(site.clock.time + ms);

function insert(table, row) {
  const columns = Object.keys(row).join();
  return site.sql(
    `INSERT INTO tickwork.${table} (${columns}) SELECT ${columns} FROM json_populate_record(NULL::tickwork.${table}, $1)`,
    [row],
  );
}

const work = () => ({
  id: randomUUID(),
  workspace_id: 'a',
  handler: 'digest',
  owner_type: 'user',
  owner_id: randomUUID(),
});
const schedule = (row) =>
  insert('schedules', { ...work(), key: '', timing: {}, jitter_ms: 0, created_at: at(0), updated_at: at(0), ...row });
const run = (row) =>
  insert('runs', { ...work(), schedule_id: randomUUID(), due_at: at(0), queued_at: at(0), origin: 'timing', ...row });
const declare = (handler) =>
  insert('declarations', { handler, fingerprint: randomUUID(), policies: {}, first_seen_at: at(0), seen_at: at(0) });

async function troubleAfter(app, ms) {
  site.clock.move(ms);
  await app.check();
  return (await app.list({ state: 'unresolved' })).map(({ kind, subject }) => `${kind} ${subject}`).sort();
}

test('undispatched schedules and sweeps are overdue, by handler, until they are dispatched', async () => {
  const app = await site.start();
  await schedule({ wake_at: at(0) });
  await schedule({ wake_at: at(0), workspace_id: 'b' });
  await schedule({ wake_at: at(0), workspace_id: '*', handler: 'tidy' });
  await schedule({ wake_at: at(DAY), workspace_id: '*', handler: 'nightly' });
  expect(await troubleAfter(app, 5 * MINUTE - 1)).toEqual([]);
  expect(await troubleAfter(app, 1)).toEqual(['overdue digest', 'overdue tidy']);
  expect(await app.list({ subject: 'digest' })).toMatchObject([
    { workspaceCount: 2, message: expect.stringContaining('2027-03-01T12:00:00') },
  ]);
  await site.sql('UPDATE tickwork.schedules SET wake_at = $1', [at(DAY)]);
  expect(await troubleAfter(app, 0)).toEqual([]);
  expect(site.announced()).toHaveLength(2);
});

test('a run is overdue when nobody publishes it, takes it or recovers it', async () => {
  const app = await site.start();
  const [id, lease] = [randomUUID(), randomUUID()];
  await run({ handler: 'unpublished', stage: 'timed', wake_at: at(0) });
  await run({ handler: 'republished', stage: 'published', wake_at: at(5 * MINUTE + 5000) });
  await run({ handler: 'abandoned', stage: 'running', id, lease_id: lease });
  await insert('leases', { id: lease, run_ids: [id], expires_at: at(0) });
  expect(await troubleAfter(app, 5 * MINUTE)).toEqual([
    'overdue abandoned',
    'overdue republished',
    'overdue unpublished',
  ]);
});

test('work that waits for a reason is not overdue', async () => {
  const app = await site.start();
  const [id, lease] = [randomUUID(), randomUUID()];
  await schedule({ next_run_at: at(0), paused_at: at(0) });
  await run({ stage: 'parked' });
  await run({ stage: 'gated' });
  await run({ stage: 'timed', not_before: at(HOUR + MINUTE), wake_at: at(HOUR + MINUTE) });
  await run({ stage: 'published', not_before: at(HOUR), wake_at: at(HOUR + MINUTE), failures: 1 });
  await run({
    stage: 'published',
    origin: 'backfill',
    due_at: at(-300 * DAY),
    queued_at: at(HOUR),
    wake_at: at(HOUR + MINUTE),
  });
  await run({ stage: 'running', id, lease_id: lease });
  await insert('leases', { id: lease, run_ids: [id], expires_at: at(HOUR + MINUTE) });
  await run({ handler: 'held', stage: 'timed', wake_at: at(0) });
  await insert('holds', { handler: 'held', reason: 'A bad deploy', held_at: at(0) });
  site.clock.move(HOUR);
  await Promise.all(['digest', 'held'].map(declare));
  expect(await troubleAfter(app, 0)).toEqual([]);
});

test('a handler is missing once no worker has had it for ten minutes, and until one has', async () => {
  const app = await site.start();
  await Promise.all(['moved', 'unused'].map(declare));
  await run({ handler: 'moved', stage: 'gated' });
  await run({ handler: 'never', stage: 'gated' });
  expect(await troubleAfter(app, 10 * MINUTE - 1)).toEqual([]);
  expect(await troubleAfter(app, 1)).toEqual(['handler-missing moved', 'handler-missing never']);
  expect(site.announced()[0]).toContain('`retired`');
  await declare('moved');
  expect(await troubleAfter(app, 0)).toEqual(['handler-missing never']);
});

test('a sweep that never had a worker is overdue, whichever process looks next', async () => {
  const [api, other] = await Promise.all([site.start(), site.start()]);
  api.module.get(HandlerRegistry).register({ name: 'tidy', names: ['tidy'], schedule: { scope: 'sweep' } });
  expect(await troubleAfter(api, 0)).toEqual([]);
  expect(await troubleAfter(api, 5 * MINUTE)).toEqual(['overdue tidy']);
  expect(await troubleAfter(other, 0)).toEqual(['overdue tidy']);
  await declare('tidy');
  expect(await troubleAfter(other, 0)).toEqual([]);
});

test('a run that keeps being interrupted is overdue, waiting or going, and one that is merely long or snoozing is not', async () => {
  const app = await site.start();
  const history = (...outcomes) =>
    outcomes.map((outcome, n) => ({ outcome, finishedAt: at((n + 1 - outcomes.length) * 3 * MINUTE) }));
  const old = { queued_at: at(-HOUR), not_before: at(1000) };
  const waiting = { ...old, stage: 'timed', wake_at: at(1000) };
  const [id, lease] = [randomUUID(), randomUUID()];
  await run({
    ...waiting,
    handler: 'waiting',
    ended_attempts: history('failed', 'interrupted', 'lost', 'interrupted'),
  });
  await run({
    ...waiting,
    handler: 'rapid',
    ended_attempts: Array(50).fill({ outcome: 'interrupted', finishedAt: at(0) }),
  });
  await run({
    ...old,
    handler: 'going',
    id,
    lease_id: lease,
    stage: 'running',
    started_at: at(0),
    ended_attempts: history('lost', 'lost', 'lost'),
  });
  await insert('leases', { id: lease, run_ids: [id], expires_at: at(MINUTE) });
  await run({ ...waiting, handler: 'long', ended_attempts: history('interrupted') });
  await run({ ...waiting, handler: 'snoozing', ended_attempts: history('lost', 'lost', 'snoozed', 'interrupted') });
  await Promise.all(['waiting', 'rapid', 'going'].map(declare));
  expect(await troubleAfter(app, 0)).toEqual(['overdue going', 'overdue rapid', 'overdue waiting']);
});
