import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { ApiKeys, Doors, Tenants, Workspaces } from 'tickwork/tenancy';
import { SECOND } from '#foundation';
import { TestClock } from 'tickwork/testing';
import { Client } from '../support/http.js';
import { startService } from '../support/service.js';

const clock = new TestClock('2027-03-01T12:00:00Z');
let service, doors;

beforeAll(async () => {
  service = await startService({ clock, env: { TICKWORK_REQUESTS_PER_SECOND: '3' } });
  doors = service.app.get(Doors);
});
afterAll(() => service.stop());

async function statuses(client, count) {
  const seen = [];
  while (seen.length < count) seen.push((await client.get('/v1/runs')).status);
  return seen;
}

it('lists workspaces page by page, without their keys', async () => {
  const made = [];
  for (const name of ['A', 'B', 'C']) {
    clock.advance(1);
    made.push({ id: (await service.workspace(name)).id, name, createdAt: clock.now().toISOString() });
  }
  expect((await service.admin.list('/v1/admin/workspaces?limit=2')).slice(-3)).toEqual(made);
  const afterA = await doors.system((tx) => service.app.get(Tenants).list(tx, made[0].id, 1));
  expect(afterA).toEqual([made[1].id]);
});

it.each(['', '  ', 'a'.repeat(201), 7, null])('refuses the name %j', async (name) => {
  expect((await service.admin.post('/v1/admin/workspaces', { name })).body.errors[0].field).toBe('name');
});

it(`calls listeners behind the new workspace's door, and creates nothing if one throws`, async () => {
  const seen = [];
  service.app.get(Tenants).onCreated(async (tx, id) => {
    const visible = await tx.query('SELECT id, name FROM tenancy.workspaces');
    seen.push([id, visible]);
    if (visible[0].name === 'Doomed') throw new Error('No');
  });
  const workspaces = service.app.get(Workspaces);
  await doors.system(async (tx) => {
    const { id } = await workspaces.create(tx, 'Heard');
    expect(seen).toEqual([[id, [{ id, name: 'Heard' }]]]);
    await expect(workspaces.create(tx, 'Doomed')).rejects.toThrow('No');
    const made = await tx.query(`SELECT name, current_user FROM tenancy.workspaces WHERE name IN ('Heard', 'Doomed')`);
    expect(made).toEqual([{ name: 'Heard', current_user: 'tickwork_system' }]);
  });
});

it('refuses a revoked key within a second', async () => {
  const client = await service.workspace();
  expect(await statuses(client, 1)).toEqual([200]);
  await doors.system((tx) =>
    tx.query('UPDATE tenancy.api_keys SET revoked_at = now() WHERE workspace_id = $1', [client.id]),
  );
  clock.advance(SECOND);
  expect(await statuses(client, 1)).toEqual([401]);
});

it('lets a read-only key read, and no more', async () => {
  const { id } = await service.workspace();
  const key = await doors.system((tx) => service.app.get(ApiKeys).issue(tx, id, { readOnly: true }));
  const reader = new Client(service.url, key);
  expect([(await reader.get('/v1/schedules')).status, (await reader.post('/v1/schedules')).status]).toEqual([200, 403]);
});

it('limits the rate of each key by itself', async () => {
  const client = await service.workspace();
  expect(await statuses(client, 7)).toEqual([200, 200, 200, 200, 200, 200, 429]);
  expect((await client.get('/v1/runs')).headers.get('retry-after')).toBe('1');
  expect(await statuses(await service.workspace(), 1)).toEqual([200]);
  clock.advance(SECOND);
  expect(await statuses(client, 4)).toEqual([200, 200, 200, 429]);
});
