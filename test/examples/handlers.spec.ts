import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { RunHandler, Snooze, type HandlerClass, type RunBatch, type SteppedRun } from 'tickwork/scheduling';
import { startEngine, type Engine } from '../support/engine.js';
import { Reminder } from './contracts.js';
import { TABLES } from './tables.js';

@RunHandler('reminders.write', { payload: Reminder, formerNames: ['contracts.remind'] })
class WriteReminders {
  async handleBatch({ tx, runs }: RunBatch<Reminder>): Promise<void> {
    await tx.query('INSERT INTO reminders (contract_id, due_at) SELECT * FROM unnest($1::text[], $2::timestamptz[])', [
      runs.map((run) => run.payload.contractId),
      runs.map((run) => run.dueAt),
    ]);
  }
}

abstract class Archive {
  abstract order(idempotencyKey: string): Promise<string>;
  abstract status(exportId: string): Promise<{ percent: number; url?: string }>;
}

@RunHandler('contracts.export', { concurrency: 3, attempts: 2, backoff: { first: 'PT10S' }, onFailure: 'block' })
class ExportContracts {
  constructor(private readonly archive: Archive) {}

  async perform({ step, progress }: SteppedRun): Promise<{ url: string }> {
    const exportId = await step('order', ({ idempotencyKey }) => this.archive.order(idempotencyKey));
    const { percent, url } = await this.archive.status(exportId);
    await progress({ percent });
    if (!url) throw new Snooze('PT1M', 'The export is not ready');
    return { url };
  }
}

let engine: Engine;
let orders: number;
let status: Archive['status'];
beforeEach(async () => {
  orders = 0;
  const archive: Archive = { order: async () => `export-${++orders}`, status: (id) => status(id) };
  engine = await startEngine({ providers: [WriteReminders, ExportContracts, { provide: Archive, useValue: archive }] });
  await engine.sql(TABLES);
});
afterEach(() => engine.stop());

const putNow = (handler: HandlerClass, id: string, payload?: object) =>
  engine.doors.workspace('acme', (tx) =>
    engine.schedules.put(tx, handler, {
      owner: { type: 'contract', id },
      timing: { kind: 'once', at: engine.clock.now() },
      payload,
    }),
  );

test('a held batch handler runs once it is released', async () => {
  const { doors, handlers, driver } = engine;
  for (const id of ['c-1', 'c-2']) await putNow(WriteReminders, id, { contractId: id });
  await doors.system((tx) => handlers.hold(tx, WriteReminders, 'Release 4.2 writes the wrong date'));
  expect(await driver.advance('PT1H')).toEqual([]);

  await doors.system((tx) => handlers.release(tx, WriteReminders));
  expect(await driver.runDue()).toHaveLength(2);
  expect(await engine.sql('SELECT contract_id FROM reminders')).toHaveLength(2);
});

test('a snoozing run keeps its finished step', async () => {
  let percent = 0;
  status = async (id) => ((percent += 25) < 100 ? { percent } : { percent, url: `/${id}` });
  await putNow(ExportContracts, 'c-1');
  expect(await engine.driver.advance('PT5M')).toMatchObject([
    { state: 'succeeded', progress: { percent: 100 }, result: { url: '/export-1' } },
  ]);
});

test('retrying failed runs from a step', async () => {
  const { runs, driver } = engine;
  status = async (id) =>
    id === 'export-1' ? Promise.reject(new Error('The export is corrupt')) : { percent: 100, url: `/${id}` };
  await putNow(ExportContracts, 'c-1');
  await driver.advance('PT1M');
  await engine.doors.workspace('acme', async (tx) => {
    const failed = await runs.list(tx, { handler: ExportContracts, state: 'failed' });
    for (const run of failed.data) await runs.retry(tx, run.id, { fromStep: 'order' });
  });
  expect(await driver.runDue()).toMatchObject([{ state: 'succeeded', result: { url: '/export-2' } }]);
});

test('raising and reading a notice', async () => {
  const { doors, notices } = engine;
  const contact = { id: 'contact-1' };
  const cause = { kind: 'sync-failed', subject: 'crm', ref: contact.id };
  await doors.workspace('acme', async (tx) => {
    await notices.raise(tx, { ...cause, message: 'The CRM refused this contact. Correct its address.' });
  });
  await doors.system(async (tx) => {
    const { data } = await notices.list(tx, { state: 'open', kind: 'sync-failed' });
    for (const notice of data) await notices.acknowledge(tx, notice.id, 'on-call');
  });
  const states = async () =>
    (await doors.system((tx) => notices.list(tx, { kind: 'sync-failed' }))).data.map(({ state }) => state);
  expect(await states()).toEqual(['acknowledged']);
  await doors.workspace('acme', async (tx) => {
    await notices.clear(tx, cause);
  });
  expect(await states()).toEqual(['resolved']);
});
