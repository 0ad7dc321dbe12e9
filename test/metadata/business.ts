import { NestFactory } from '@nestjs/core';
import { BooksRestModule } from 'tickwork/books';
import { MetadataModule, MetadataRestModule } from 'tickwork/metadata';
import { OrdersRestModule } from 'tickwork/orders';
import { Doors, TenancyModule, TenancyRestModule } from 'tickwork/tenancy';
import { SchedulingTestModule, TestDriver } from 'tickwork/testing';
import { DataSource } from 'typeorm';
import { createDatabase } from '../support/database.js';
import { Client } from '../support/http.js';
import { TestNetwork } from './webhooks-network.js';

const KEY = 'k'.repeat(32);

/** The three business modules behind their routes, on the test clock. */
export async function startBusiness(now, options = {}, imports = []) {
  const database = await createDatabase();
  const { dataSource } = database;
  const app = await NestFactory.create(
    {
      module: class Business {},
      global: true,
      providers: [{ provide: DataSource, useValue: dataSource }],
      exports: [DataSource],
      imports: [
        SchedulingTestModule.forRoot({ now }),
        TenancyModule.forRoot({ secretKey: KEY }),
        TenancyRestModule.forRoot({ adminKey: KEY }),
        MetadataModule.forRoot({ ...options, webhooks: { network: new TestNetwork(), ...options.webhooks } }),
        ...[MetadataRestModule, OrdersRestModule, BooksRestModule],
        ...imports,
      ],
    },
    { logger: process.env.TICKWORK_LOG_LEVEL ? ['error', 'warn'] : false, abortOnError: false, rawBody: true },
  );
  await app.listen(0, '127.0.0.1');
  const url = await app.getUrl();
  const driver = app.get(TestDriver);
  const doors = app.get(Doors);

  return {
    app,
    driver,
    doors,
    clock: driver.clock,
    sql: (text, parameters) => dataSource.query(text, parameters),

    async workspace() {
      const { id, apiKey } = (await new Client(url, KEY).post('/v1/admin/workspaces', { name: 'Acme' })).body;
      const client = new Client(url, apiKey);
      return Object.assign(client, {
        id,
        within: (work) => doors.workspace(id, work),
        async create(path, body) {
          const answer = await client.post(path, body);
          if (answer.status !== 201) throw new Error(`POST ${path} answered ${answer.status}: ${answer.body.detail}`);
          return answer.body;
        },
        /** Does the work, and leaves its transaction open until the function that it answers with is called. */
        async uncommitted(work) {
          const transaction = await doors.begin({ role: 'workspace', workspaceId: id });
          await transaction.lend(work);
          return () => transaction.commit();
        },
      });
    },

    /** An outage until `to`, and then a worker that comes back. */
    returnAt(to) {
      driver.clock.set(to);
      return driver.runDue();
    },

    async someoneWaitsForALock() {
      const waiting = `SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
      while ((await dataSource.query(waiting)).length === 0);
    },

    async stop() {
      await app.close();
      await database.drop();
    },
  };
}
