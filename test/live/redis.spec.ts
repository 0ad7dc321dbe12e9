import { expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import { Queues } from 'tickwork/scheduling';
import { startRedis } from '#local-servers';
import { atEnd, latch, liveWorker, numbered, times, transactional } from '../runs/support.js';
import { effect } from '../support/engine.js';

const Write = transactional('write', (run) => effect(run.tx, run));

async function ownRedis() {
  const server = await startRedis();
  atEnd(() => server.stop());
  async function ask<Answer>(question: (client: Redis) => Promise<Answer>) {
    const client = new Redis(server.url);
    return question(client).finally(() => client.disconnect());
  }
  return { server, ask, redis: { url: server.url } };
}

test('messages that are flushed away are published again', async () => {
  const { ask, redis } = await ownRedis();
  const { app, due, seen, clock, effects, outcomes } = await liveWorker([Write], { redis });
  const queues = app.get(Queues);
  const [, runs] = queues.all;
  await runs.pause();
  const [publish, published] = [queues.publish.bind(queues), latch()];
  queues.publish = (messages) => publish(messages).then(published.open);
  await due(Write, numbered(5));
  await published.opened;
  expect(JSON.stringify((await runs.getJobs()).map(({ data }) => data))).not.toContain('"n"');
  await ask((client) => client.flushall());
  const done = seen('write', 'succeeded', 5);
  clock.advance('PT10S');
  await done;
  expect([await outcomes('write'), (await effects()).length]).toEqual([times(5, 'succeeded'), 5]);
});

test('repeated messages do nothing', async () => {
  const { app, due, seen, effects, outcomes } = await liveWorker([Write]);
  const queues = app.get(Queues);
  const publish = queues.publish.bind(queues);
  queues.publish = (messages) => publish([...messages, ...messages, ...messages]);
  const done = seen('write', 'succeeded', 50);
  await due(Write, numbered(50));
  await done;
  await app.close();
  expect([await outcomes('write'), (await effects()).length]).toEqual([times(50, 'succeeded'), 50]);
});

test('a worker starts and saves without Redis, runs when it comes, and outlives its crash', async () => {
  const { server, redis } = await ownRedis();
  await server.halt();
  const { due, seen, clock, effects } = await liveWorker([Write], { redis });
  for (const expected of [1, 2]) {
    await due(Write);
    const done = seen('write', 'succeeded');
    await server.restart();
    await done;
    expect(await effects()).toHaveLength(expected);
    await server.halt({ crash: true });
    clock.advance('PT1S');
  }
});

test('Redis does not grow with the runs that have finished', async () => {
  const { ask, redis } = await ownRedis();
  const { app, doors, schedules, seen, clock, withTimePassing } = await liveWorker([Write], { redis });
  const timing = { kind: 'cron', expression: '30 * * * * *' } as const;
  await doors.workspace('a', (tx) => schedules.put(tx, 'write', { owner: { type: 'thing', id: '1' }, timing }));
  // One run at a time, so each has a message of its own.
  const done = seen('write', 'succeeded', 80);
  clock.advance('PT80M');
  await withTimePassing(done);
  await app.close();
  expect(await ask((client) => client.dbsize())).toBeLessThan(75);
});
