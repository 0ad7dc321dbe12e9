import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { startService } from '../support/service.js';
import { createNotesTable, NotesModule } from './notes.module.js';

let service, client;

beforeAll(async () => {
  service = await startService({ imports: [NotesModule] });
  await createNotesTable(service.database.dataSource);
});
beforeEach(async () => (client = await service.workspace()));
afterAll(() => service.stop());

describe(`a request's transaction`, () => {
  it(`is behind its key's door`, async () => {
    const { status, body } = await client.post('/v1/notes', { text: 'mine' });
    expect([status, body.workspace_id]).toEqual([201, client.id]);
    expect(await client.list('/v1/notes')).toEqual(['mine']);
    expect(await (await service.workspace()).list('/v1/notes')).toEqual([]);
  });

  it.each([
    ['refuse', 409, /^Not today$/],
    ['crash', 500, /^The request failed on our side/],
  ])('rolls back after a %s', async (after, status, detail) => {
    const { body } = await client.post('/v1/notes', { text: 'half', after });
    expect(body).toMatchObject({ status, detail: expect.stringMatching(detail) });
    expect(await client.list('/v1/notes')).toEqual([]);
  });

  it('commits before the answer, so a commit that fails is no success', async () => {
    await client.post('/v1/notes', { text: 'twice' });
    expect((await client.post('/v1/notes', { text: 'twice' })).status).toBe(500);
  });
});

describe('a problem document', () => {
  const nested = '['.repeat(100_000) + ']'.repeat(100_000);

  it.each([
    ['a missing field', ['POST', '/v1/notes', {}], 400, 'text is required'],
    ['no body', ['POST', '/v1/notes'], 400, 'text is required'],
    ['a misspelt field', ['POST', '/v1/notes', { text: 'a', aftr: 1 }], 400, 'aftr is not known; did you mean after?'],
    ['an array', ['POST', '/v1/notes', []], 400, 'body must be an object'],
    ['a NUL', ['POST', '/v1/notes', { text: '\0' }], 400, 'text must not hold a NUL'],
    ['a NUL in the path', ['GET', '/v1/runs/%00'], 400, 'id must not hold a NUL'],
    ['a bad escape', ['GET', '/v1/runs/%FF'], 400, 'decode'],
    [
      'deep nesting',
      ['POST', '/v1/notes', `{"text":${nested}}`, { 'idempotency-key': 'k' }],
      400,
      'nested more than 32',
    ],
    ['bad JSON', ['POST', '/v1/notes', '{"text":'], 400, 'not valid JSON'],
    ['a large body', ['POST', '/v1/notes', { text: 'a'.repeat(2 ** 20) }], 413, 'at most 1048576 bytes'],
    ['another type', ['POST', '/v1/notes', 'text=a', { 'content-type': 'text/plain' }], 415, 'application/json'],
    ['a query that is not read', ['GET', '/v1/notes?state=open'], 400, 'state is not known'],
    ['a body that is not read', ['POST', '/v1/runs/1/cancel', { force: true }], 400, 'force is not known'],
    ['a large page', ['GET', '/v1/runs?limit=1001'], 400, 'limit must be a whole number from 1 to 1000'],
    ['a made-up cursor', ['GET', '/v1/runs?cursor=next'], 400, 'cursor is not a cursor'],
    ['a filter given twice', ['GET', '/v1/runs?handler=a&handler=b'], 400, 'handler must be a string'],
    ['an unknown route', ['GET', '/v1/nothing'], 404, '/v1/nothing'],
    ['a route that is for nobody', ['GET', '/v1/forgotten'], 403, 'open to nobody'],
  ])('answers %s', async (_, request, status, detail) => {
    const answer = await client.send(...request);
    expect(answer.body).toMatchObject({ type: 'about:blank', status, detail: expect.stringContaining(detail) });
    expect([answer.status, answer.headers.get('content-type')]).toEqual([
      status,
      'application/problem+json; charset=utf-8',
    ]);
  });
});
