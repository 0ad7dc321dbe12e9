import { RunHandler, type RunBatch } from 'tickwork/scheduling';
import { groupBy, IsText, IsWholeNumber } from '#foundation';
import { Ledger } from '../../ledger/ledger.js';
import { MAX_VERSION } from '../limits.js';
import type { StoredRecord, Value } from '../records/record.js';
import { holdRecords } from '../records/records.sql.js';
import { named, type StoredType, type Trigger } from '../types/object-type.js';
import { holdType } from '../types/object-types.sql.js';
import { instantOf } from './instants.js';
import { insertFirings } from './triggers.sql.js';

export class TriggerToFire {
  @IsText()
  objectType!: string;

  @IsWholeNumber(1, MAX_VERSION)
  slot!: number;
}

export function dateOf(type: StoredType, trigger: Trigger, { data }: StoredRecord): Value | undefined {
  const field = named(type.fields, trigger.field);
  return field && data[field.slot];
}

@RunHandler('metadata.fire-trigger', { payload: TriggerToFire })
export class FireTriggerHandler {
  constructor(private readonly ledger: Ledger) {}

  async handleBatch({ tx, runs }: RunBatch<TriggerToFire>): Promise<{ fired: boolean }[]> {
    const firedRuns = new Set<string>();
    for (const [name, own] of groupBy(runs, ({ payload }) => payload.objectType)) {
      const type = await holdType(tx, name);
      if (!type) continue;
      const held = await holdRecords(
        tx,
        type.id,
        own.map(({ owner }) => owner.id),
      );
      const records = new Map(held.map((record) => [record.id, record]));
      const due = own.flatMap(({ id: runId, owner, payload: { slot }, dueAt }) => {
        const record = records.get(owner.id);
        const trigger = type.triggers.find((each) => each.slot === slot);
        if (!record || !trigger || !isStillDue(type, trigger, record, dueAt.toISOString())) return [];
        return [{ runId, trigger, dueAt, slot, recordId: record.id, value: String(dateOf(type, trigger, record)) }];
      });
      const fired = await insertFirings(tx, type.id, due);
      const events = fired.map(({ trigger, recordId, value, dueAt }) => ({
        type: trigger.emit,
        data: { objectType: name, recordId, trigger: trigger.name, field: trigger.field, value, dueAt },
      }));
      await this.ledger.append(tx, events);
      for (const { runId } of fired) firedRuns.add(runId);
    }
    return runs.map(({ id }) => ({ fired: firedRuns.has(id) }));
  }
}

/** Not if the date has moved since, nor if the trigger has and its rollout has yet to reach the record. */
function isStillDue(type: StoredType, trigger: Trigger, record: StoredRecord, dueAt: string): boolean {
  if (record.scheduled[trigger.slot] !== dueAt) return false;
  return record.typeVersion >= trigger.typeVersion || instantOf(trigger, dateOf(type, trigger, record)) === dueAt;
}
