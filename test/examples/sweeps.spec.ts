import { expect, it } from '@jest/globals';
import { Injectable } from '@nestjs/common';
import { Sweep, type CandidateQuery, type Discovery, type Pass, type PassBatch } from 'tickwork/scheduling';
import { useShop } from '../sweeps/shop.js';

const shop = useShop();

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

it("runs the manual's example", async () => {
  await shop.stock({ a: 1, b: 1 });
  await (await shop.worker([ItemsSweep, FinishItems])).driver.advance('PT1M');
  expect(await shop.done()).toEqual([1, 2]);
});
