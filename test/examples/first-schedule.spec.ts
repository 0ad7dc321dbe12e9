import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { Global, Module } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { DataSource } from 'typeorm';
import { SchedulingModule } from 'tickwork/scheduling';
import { SchedulingTestModule, TestDriver } from 'tickwork/testing';
import { createDatabase, redisUrl, type TestDatabase } from '../support/database.js';
import { Contracts, ContractsModule } from './contracts.js';
import { TABLES } from './tables.js';

let database: TestDatabase;

@Global()
@Module({ providers: [{ provide: DataSource, useFactory: () => database.dataSource }], exports: [DataSource] })
class DatabaseModule {}

beforeEach(async () => {
  database = await createDatabase();
  await database.dataSource.query(TABLES);
});
afterEach(() => database.drop());

test('reminds on the first of each month, at nine in Berlin', async () => {
  const app = await Test.createTestingModule({
    imports: [DatabaseModule, SchedulingTestModule.forRoot({ now: '2027-01-15T00:00:00Z' }), ContractsModule],
  }).compile();
  await app.init();
  await app.get(Contracts).sign('acme', 'c-1');

  const runs = await app.get(TestDriver).advance('P13M');

  expect(runs).toHaveLength(13);
  expect(runs[0]).toMatchObject({ state: 'succeeded', dueAt: new Date('2027-02-01T08:00:00Z') });
  expect(runs[2]).toMatchObject({ state: 'succeeded', dueAt: new Date('2027-04-01T07:00:00Z') });
  await app.close();
});

test('the module starts as the guide sets it up', async () => {
  const REDIS_URL = redisUrl();
  @Module({
    imports: [
      DatabaseModule,
      SchedulingModule.forRoot({ redis: { url: REDIS_URL }, deployment: 'staging' }),
      ContractsModule,
    ],
  })
  class AppModule {}

  const app = await (await Test.createTestingModule({ imports: [AppModule] }).compile()).init();
  await app.get(Contracts).sign('acme', 'c-1');
  await app.close();

  expect(await database.dataSource.query(`SELECT handler FROM tickwork.schedules WHERE workspace_id = 'acme'`)).toEqual(
    [{ handler: 'contracts.remind' }],
  );
});
