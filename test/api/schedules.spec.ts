import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { Doors, Schedules } from 'tickwork/scheduling';
import { TestClock } from 'tickwork/testing';
import { startService } from '../support/service.js';
import { HandlersModule } from './handlers.module.js';

const owner = { type: 'contract', id: '42' };
const timing = { kind: 'cron', expression: '0 9 * * *' };
const range = { from: '2027-02-27T00:00:00Z', to: '2027-03-01T00:00:00Z' };
let service, client;

beforeAll(
  async () =>
    (service = await startService({ clock: new TestClock('2027-03-01T12:00:00Z'), imports: [HandlersModule] })),
);
beforeEach(async () => (client = await service.workspace()));
afterAll(() => service.stop());

const create = (fields = {}) => client.post('/v1/schedules', { handler: 'test.open', owner, timing, ...fields });

async function statusesOfChanges(caller, scheduleId, runId) {
  const path = `/v1/schedules/${scheduleId}`;
  const answers = await Promise.all([
    ...['pause', 'resume', 'trigger'].map((action) => caller.post(`${path}/${action}`)),
    ...['retry', 'cancel', 'dismiss'].map((action) => caller.post(`/v1/runs/${runId}/${action}`)),
    ...[caller.post(`${path}/backfill`, range), caller.patch(path, { attempts: 1 }), caller.delete(path)],
  ]);
  return [...new Set(answers.map(({ status }) => status))];
}

it('takes a schedule through its life', async () => {
  const payload = { constructor: 'kept', list: [1, null] };
  const { status, body } = await create({ payload, overlap: 'skip' });
  expect(status).toBe(201);
  expect(body).toMatchObject({ state: 'active', nextRunAt: '2027-03-02T09:00:00.000Z', payload, overlap: 'skip' });
  expect((await create()).status).toBe(409);

  const path = `/v1/schedules/${body.id}`;
  expect((await client.get(path)).body).toEqual(body);
  expect((await client.post(`${path}/pause`, { reason: 'Audit' })).body.pause.reason).toBe('Audit');
  expect(await client.list('/v1/schedules?state=paused')).toMatchObject([{ id: body.id }]);
  expect((await client.post(`${path}/resume`)).body.state).toBe('active');
  const changed = await client.patch(path, { timing: { ...timing, expression: '0 13 * * *' } });
  expect(changed.body).toMatchObject({ nextRunAt: '2027-03-01T13:00:00.000Z', payload });
  expect((await client.post(`${path}/backfill`, range)).body).toEqual({ queued: 2 });
  expect((await client.post(`${path}/trigger`)).body).toMatchObject({ state: 'queued', scheduleId: body.id });

  expect((await client.delete(path)).status).toBe(204);
  expect((await client.get(path)).status).toBe(404);
  expect(await client.list(`/v1/runs?scheduleId=${body.id}&state=cancelled&limit=2`)).toHaveLength(3);
});

it('filters by owner and handler', async () => {
  const { body } = await create();
  await create({ owner: { ...owner, id: '43' } });
  expect(await client.list('/v1/schedules?ownerType=contract&ownerId=42&handler=test.open')).toEqual([body]);
  expect((await client.get('/v1/schedules?ownerId=42')).body.detail).toBe('ownerType is required');
});

it.each([
  [{ handler: 'test.opne' }, 'handler test.opne is not known; did you mean test.open?'],
  [{ handler: undefined }, 'handler must be text'],
  [{ owner: undefined }, 'owner must be an object'],
  [{ workspaceId: 'another' }, 'workspaceId is not known'],
  [{ timing: { kind: 'cron', expression: '0 0 30 2 *' } }, 'never occurs'],
])('refuses %j', async (fields, detail) => {
  expect((await create(fields)).body).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
});

it(`answers 404 for another workspace's ids`, async () => {
  const { id } = (await create()).body;
  const run = (await client.post(`/v1/schedules/${id}/trigger`)).body;
  const other = await service.workspace();
  expect(await statusesOfChanges(other, id, run.id)).toEqual([404]);
  for (const path of [`/v1/schedules/${id}`, `/v1/runs/${run.id}`]) expect((await other.get(path)).status).toBe(404);
  expect(await other.list(`/v1/runs?scheduleId=${id}`)).toEqual([]);
});

it(`lets a workspace read a closed handler's work, and only the operator change it`, async () => {
  expect((await create({ handler: 'test.closed' })).status).toBe(403);
  const { id } = await service.app
    .get(Doors)
    .workspace(client.id, (tx) => service.app.get(Schedules).put(tx, 'test.closed', { owner, timing }));
  const run = (await service.admin.post(`/v1/admin/schedules/${id}/trigger`)).body;
  expect((await client.get(`/v1/runs/${run.id}`)).body).toEqual(run);
  expect(await statusesOfChanges(client, id, run.id)).toEqual([403]);

  expect((await service.admin.post(`/v1/admin/runs/${run.id}/cancel`)).body.state).toBe('cancelled');
  await service.admin.post(`/v1/admin/schedules/${id}/pause`);
  const paused = await service.admin.list(`/v1/admin/schedules?workspaceId=${client.id}&state=paused`);
  expect(paused).toMatchObject([{ id }]);
});

it('refuses a policy that is an object, whatever its fields', async () => {
  const { status, body } = await create({ catchUp: { toString: 1 } });
  expect([status, body.errors[0].field]).toEqual([400, 'catchUp']);
});
