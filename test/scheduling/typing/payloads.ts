import type { EntityManager } from 'typeorm';
import type { Run, RunBatch, SteppedRun } from '../../../libs/scheduling/src/handlers/handler.js';
import { RunHandler } from '../../../libs/scheduling/src/handlers/run-handler.js';
import type { Schedules } from '../../../libs/scheduling/src/schedules/schedules.js';

class Charge {
  amount!: number;
}

@RunHandler('single', { payload: Charge })
class Single {
  handle = (run: Run<Charge>) => run.payload.amount;
}

@RunHandler('batch', { payload: Charge })
class Batch {
  handleBatch = (batch: RunBatch<Charge>) => batch.runs.length;
}

@RunHandler('stepped', { payload: Charge })
class Stepped {
  perform = (run: SteppedRun<Charge>) => run.payload.amount;
}

@RunHandler('bare')
class Bare {
  handle() {}
}

// @ts-expect-error The method wants another payload than the class that is checked.
@RunHandler('mismatched', { payload: Charge })
export class Mismatched {
  handle = (run: Run<{ name: string }>) => run.payload.name;
}

export async function save(schedules: Schedules, tx: EntityManager) {
  const base = { owner: { type: 'thing', id: '1' }, timing: { kind: 'cron', expression: '@daily' } } as const;
  await schedules.put(tx, Single, { ...base, payload: { amount: 1 } });
  await schedules.putMany(tx, Batch, [{ ...base, payload: { amount: 1 } }]);
  await schedules.create(tx, Stepped, { ...base, payload: { amount: 1 } });
  await schedules.put(tx, Bare, base);
  await schedules.put(tx, 'by-name', { ...base, payload: { anything: true } });
  // @ts-expect-error A field of the wrong type.
  await schedules.put(tx, Single, { ...base, payload: { amount: '1' } });
  // @ts-expect-error No payload.
  await schedules.put(tx, Single, base);
  // @ts-expect-error An unknown field.
  await schedules.putMany(tx, Batch, [{ ...base, payload: { amount: 1, cents: 1 } }]);
  // @ts-expect-error A missing field.
  await schedules.create(tx, Stepped, { ...base, payload: {} });
  // @ts-expect-error Not a handler.
  await schedules.put(tx, Charge, base);
}
