import { afterAll, beforeAll, beforeEach, expect, it } from '@jest/globals';
import { Doors, IdempotencyExpiry } from 'tickwork/tenancy';
import { startApi } from '#api';
import { DAY } from '#foundation';
import { TestClock } from 'tickwork/testing';
import { Client } from '../support/http.js';
import { startService } from '../support/service.js';
import { createNotesTable, NotesModule } from './notes.module.js';

const clock = new TestClock('2027-03-01T12:00:00Z');
const keyed = { 'idempotency-key': 'one' };
let service, client;

beforeAll(async () => {
  service = await startService({ clock, imports: [NotesModule] });
  await createNotesTable(service.database.dataSource);
});
beforeEach(async () => (client = await service.workspace()));
afterAll(() => service.stop());

it('carries out more copies than the pool has connections just once, and gives each the answer', async () => {
  const answers = await Promise.all(Array.from({ length: 40 }, () => client.post('/v1/notes', { text: 'a' }, keyed)));
  expect(answers.map(({ status, body }) => [status, body])).toEqual(Array(40).fill([201, answers[0].body]));
  expect(answers.filter(({ headers }) => headers.has('idempotent-replayed'))).toHaveLength(39);
  expect(await client.list('/v1/notes')).toEqual(['a']);
});

it('takes another order of fields for the same request, and nothing else', async () => {
  const first = await client.post('/v1/notes', { text: 'a', after: null }, keyed);
  expect((await client.post('/v1/notes', { after: null, text: 'a' }, keyed)).body).toEqual(first.body);
  expect((await client.post('/v1/notes', { after: null, text: 'b' }, keyed)).status).toBe(422);
  expect((await client.post('/v1/schedules', { text: 'a', after: null }, keyed)).status).toBe(422);
});

it(`keeps workspaces' keys apart`, async () => {
  const other = await service.workspace();
  await client.post('/v1/notes', { text: 'a' }, keyed);
  expect((await other.post('/v1/notes', { text: 'a' }, keyed)).body.workspace_id).toBe(other.id);
});

it('keeps nothing of a request that failed', async () => {
  await client.post('/v1/notes', { text: 'a', after: 'crash' }, keyed);
  expect((await client.post('/v1/notes', { text: 'b' }, keyed)).status).toBe(201);
});

it.each(['', 'k'.repeat(256)])('refuses a key of the wrong length', async (key) => {
  const { body } = await client.post('/v1/notes', { text: 'a' }, { 'idempotency-key': key });
  expect(body.detail).toBe('Idempotency-Key must be 1 to 255 characters');
});

it('replays a new API key without storing it in the clear', async () => {
  const create = () => service.admin.post('/v1/admin/workspaces', { name: 'Once' }, keyed);
  const { body } = await create();
  expect((await create()).body).toEqual(body);
  const [{ stored }] = await service.database.dataSource.query(`
    SELECT (SELECT string_agg(encode(answer, 'escape'), '') FROM tenancy.idempotency_keys)
      || (SELECT string_agg(k::text || encode(hash, 'escape'), '') FROM tenancy.api_keys k) AS stored`);
  expect(stored).not.toContain(body.apiKey.slice(3));
});

it('does not repeat a request after the secret key has changed', async () => {
  await client.post('/v1/notes', { text: 'a' }, keyed);
  const rotated = await startApi({ ...service.settings, secretKey: 'n'.repeat(32) }, { clock, imports: [NotesModule] });
  const { status } = await new Client(rotated.url, client.key).post('/v1/notes', { text: 'a' }, keyed);
  await rotated.stop();
  expect(status).toBe(409);
});

it('frees a key after a day, and then removes it', async () => {
  await client.post('/v1/notes', { text: 'a' }, keyed);
  await client.post('/v1/notes', { text: 'b' }, { 'idempotency-key': 'two' });
  clock.advance(DAY - 1);
  expect((await client.post('/v1/notes', { text: 'c' }, keyed)).status).toBe(422);
  clock.advance(1);
  expect((await client.post('/v1/notes', { text: 'c' }, keyed)).status).toBe(201);
  await new IdempotencyExpiry(service.app.get(Doors), clock).removeExpired();
  const kept = await service.database.dataSource.query('SELECT workspace_id FROM tenancy.idempotency_keys');
  expect(kept).toEqual([{ workspace_id: client.id }]);
});
