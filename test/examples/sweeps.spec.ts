import { expect, it } from '@jest/globals';
import { Injectable } from '@nestjs/common';
import { Sweep, type CandidateQuery, type Discovery, type Pass, type PassBatch } from 'tickwork/scheduling';
import { startEngine } from '../support/engine.js';

const ITEMS = `
  CREATE TABLE public.items (workspace_id text, id serial, done integer DEFAULT 0, due_at timestamptz);
  ALTER TABLE items ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  CREATE POLICY own ON items TO tickwork_workspace USING (workspace_id = tickwork.current_workspace());
  CREATE POLICY discovery ON items FOR SELECT TO tickwork_discovery USING (done = 0);
  GRANT SELECT, UPDATE ON items TO tickwork_workspace;
  GRANT SELECT ON items TO tickwork_discovery;
  INSERT INTO items (workspace_id, due_at) VALUES ('a', '2027-01-01'), ('b', '2027-01-01'), ('b', '2028-01-01')`;

@Injectable()
export class FinishItems implements Pass {
  readonly name = 'finish';

  discover({ now }: Discovery): CandidateQuery {
    return { sql: 'SELECT workspace_id, id FROM items WHERE done = 0 AND due_at <= $1', parameters: [now] };
  }

  async apply({ tx, ids, now }: PassBatch): Promise<number> {
    const sql = 'UPDATE items SET done = 1 WHERE id = ANY ($1) AND done = 0 AND due_at <= $2';
    const [, changed] = await tx.query(sql, [ids, now]);
    return changed;
  }
}

@Sweep('items', { timing: { kind: 'cron', expression: '* * * * *' }, passes: [FinishItems] })
export class ItemsSweep {}

it('finishes the items that are due, in every workspace', async () => {
  const { sql, driver, stop } = await startEngine({ providers: [ItemsSweep, FinishItems] });
  await sql(ITEMS);
  await driver.advance('PT1M');
  const items = await sql('SELECT done FROM items ORDER BY id');
  await stop();
  expect(items).toEqual([{ done: 1 }, { done: 1 }, { done: 0 }]);
});
