import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { eventually } from '../support/http.js';
import { startService } from '../support/service.js';
import { HandlersModule, StuckPass } from './handlers.module.js';

let service, admin, client;

beforeAll(async () => {
  service = await startService({ withWorker: true, imports: [HandlersModule] });
  admin = service.admin;
});
beforeEach(async () => (client = await service.workspace()));
afterAll(() => service.stop());

async function scheduleNow(payload) {
  const timing = { kind: 'once', at: '2020-01-01T00:00:00Z' };
  return (await client.post('/v1/schedules', { handler: 'test.open', owner: { type: 'a', id: '1' }, timing, payload }))
    .body;
}

const runOf = ({ id }, state) =>
  eventually(async () => (await client.list(`/v1/runs?scheduleId=${id}&state=${state}`))[0]);

it('lists the sweeps, and shows a run of one to the operator alone', async () => {
  const sweeps = await admin.list('/v1/admin/sweeps?limit=1');
  expect(sweeps.map(({ name }) => name)).toEqual(expect.arrayContaining(['metadata.ledger', 'orders']));
  expect((await admin.post('/v1/admin/sweeps/nothing/run')).status).toBe(404);

  const { status, body } = await admin.post('/v1/admin/sweeps/metadata.ledger/run');
  expect(status).toBe(202);
  await eventually(async () => (await admin.list('/v1/admin/runs?state=succeeded')).some(({ id }) => id === body.id));
  const history = await admin.list('/v1/admin/sweeps/metadata.ledger/runs?state=succeeded&limit=5');
  expect(history.find(({ id }) => id === body.id).passes).toMatchObject(Array(2).fill({ changed: 0, error: null }));
  expect((await client.get(`/v1/runs/${body.id}`)).status).toBe(404);
});

it('previews a sweep, and releases what it has quarantined', async () => {
  const path = '/v1/admin/sweeps/test.sweep';
  service.app.get(StuckPass).workspaceIds.push(client.id);
  const { passes } = (await admin.get(`${path}/dry-run`)).body;
  expect(passes).toMatchObject([{ found: 1, workspaces: [{ workspaceId: client.id, ids: ['r1'] }] }]);

  await admin.post(`${path}/run`);
  const entry = await eventually(async () => (await admin.list(`${path}/quarantine?pass=stuck&limit=5`))[0]);
  expect(entry).toMatchObject({ workspaceId: client.id, recordId: 'r1', error: 'Still stuck' });
  expect((await admin.post(`${path}/quarantine/release`, { recordId: null })).status).toBe(400);
  expect((await admin.post(`${path}/quarantine/release`, { recordId: 'r2' })).body).toEqual({ released: 0 });
  expect((await admin.post(`${path}/quarantine/release`, { id: entry.id })).body).toEqual({ released: 1 });
  expect(await admin.list(`${path}/quarantine`)).toEqual([]);
});

it('takes a failed run from its notice, through a retry, to its dismissal', async () => {
  const schedule = await scheduleNow({ fail: true });
  const run = await runOf(schedule, 'failed');
  expect(run.attempts).toMatchObject([{ error: 'Told to fail', worker: null }]);
  expect(run.attempts[0]).not.toHaveProperty('stack');
  expect((await admin.get(`/v1/admin/runs/${run.id}`)).body.attempts[0].stack).toContain('handlers.module');
  expect((await client.post(`/v1/runs/${run.id}/cancel`)).status).toBe(409);

  const [notice] = await admin.list('/v1/admin/notices?state=open&kind=run-failed&subject=test.open');
  const path = `/v1/admin/notices/${notice.id}`;
  expect(notice).toMatchObject({ workspaceId: client.id, message: expect.stringContaining('Told to fail') });
  expect(await admin.list(`${path}/causes`)).toMatchObject([{ ref: run.id }]);
  const acknowledged = await admin.post(`${path}/acknowledge`, { by: 'night shift' });
  expect(acknowledged.body).toMatchObject({ state: 'acknowledged', acknowledgedBy: 'night shift' });

  expect((await admin.post(`/v1/admin/runs/${run.id}/retry`)).body.state).toBe('queued');
  expect((await runOf(schedule, 'failed')).attempts).toHaveLength(2);
  expect((await client.post(`/v1/runs/${run.id}/dismiss`)).body.dismissedAt).not.toBeNull();
  await eventually(async () => (await admin.get(path)).body.state === 'resolved');
});

it(`holds a handler's runs until it is released`, async () => {
  expect((await admin.post('/v1/admin/handlers/nothing/hold')).status).toBe(404);
  await admin.post('/v1/admin/handlers/test.open/hold', { reason: 'Bad deploy' });
  const held = (await admin.list('/v1/admin/handlers')).filter(({ hold }) => hold);
  expect(held).toMatchObject([{ name: 'test.open', hold: { by: 'hand', reason: 'Bad deploy' } }]);
  const schedule = await scheduleNow({});
  const { id } = await runOf(schedule, 'queued');
  await eventually(async () => {
    const [{ stage }] = await service.database.dataSource.query('SELECT stage FROM tickwork.runs WHERE id = $1', [id]);
    return stage === 'gated';
  });
  expect((await admin.post('/v1/admin/handlers/test.open/release')).body.hold).toBeNull();
  expect((await runOf(schedule, 'succeeded')).id).toBe(id);
});
