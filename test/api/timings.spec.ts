import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startService } from '../support/service.js';

const folder = new URL('../../../shared/recurrence/', import.meta.url);
const lines = (name) =>
  readFileSync(new URL(name, folder), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

let service, client;
beforeAll(async () => {
  service = await startService();
  client = await service.workspace();
});
afterAll(() => service.stop());

const preview = (timing, after, count) => client.post('/v1/timings/preview', { timing, after, count });

it('previews a timing after an instant, exclusive', async () => {
  const timing = { kind: 'every', interval: 'P1M', start: '2027-01-31T09:00:00' };
  expect(await preview(timing, '2027-01-31T09:00:00Z', 2)).toMatchObject({
    status: 200,
    body: {
      occurrences: ['2027-02-28T09:00:00.000Z', '2027-03-31T09:00:00.000Z'],
      description: expect.stringMatching(/month/),
    },
  });
});

if (existsSync(folder)) {
  it('gives the occurrences of every shared case', async () => {
    for (const { id, timing, after, count, next } of lines('cases.jsonl')) {
      const { body } = await preview(timing, after, count);
      expect([id, body.occurrences]).toEqual([id, next.map((instant) => new Date(instant).toISOString())]);
    }
  });

  it('refuses every shared invalid timing', async () => {
    for (const { id, timing } of lines('invalid.jsonl')) {
      const { status, body } = await preview(timing, '2027-01-01T00:00:00Z', 1);
      expect([id, status, body.detail]).toEqual([id, 400, expect.stringMatching(/^timing/)]);
    }
  });
} else {
  console.warn('Skipped the shared timing cases over REST: ../shared/recurrence is absent');
}
