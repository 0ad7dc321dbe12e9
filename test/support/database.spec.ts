import { expect, test } from '@jest/globals';
import { Redis } from 'ioredis';
import { createDatabase, redisUrl } from './database.js';

test('each test database is migrated and apart from the others', async () => {
  const [first, second] = await Promise.all([createDatabase(), createDatabase()]);
  await first.dataSource.query('CREATE TABLE mark ()');

  const found = await second.dataSource.query(
    `SELECT to_regclass('mark') AS mark, to_regnamespace('tenancy') AS schema`,
  );

  expect(found).toEqual([{ mark: null, schema: 'tenancy' }]);
  await Promise.all([first.drop(), second.drop()]);
});

test('the shared Redis answers', async () => {
  const redis = new Redis(redisUrl());
  expect(await redis.ping()).toBe('PONG');
  await redis.quit();
});
