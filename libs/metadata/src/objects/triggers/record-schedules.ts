import { Injectable } from '@nestjs/common';
import { Schedules, type Owner } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import type { StoredRecord } from '../records/record.js';
import type { StoredType, Trigger } from '../types/object-type.js';
import { dateOf, FireTriggerHandler } from './fire-trigger.handler.js';
import { instantOf } from './instants.js';

/** A locked record as it is stored, and as it is about to be. */
export interface Transition {
  old: StoredRecord;
  record: StoredRecord;
}

const ownerOf = ({ id }: StoredRecord): Owner => ({ type: 'record', id });

/** The schedules that records own. Both a record's own write and a rollout bring them in line here. */
@Injectable()
export class RecordSchedules {
  constructor(private readonly schedules: Schedules) {}

  /** Saves, moves and removes schedules. Answers with the records as they must then be stored. */
  async align(tx: EntityManager, type: StoredType, transitions: Transition[], now: Date): Promise<StoredRecord[]> {
    const puts = [];
    const aligned: StoredRecord[] = [];
    for (const { old, record } of transitions) {
      const owner = ownerOf(record);
      const scheduled: StoredRecord['scheduled'] = {};
      const obsolete = new Set(Object.keys(old.scheduled));
      for (const trigger of type.triggers) {
        const { at, isNew } = plan(type, trigger, { old, record }, now);
        if (!at) continue;
        const key = String(trigger.slot);
        scheduled[trigger.slot] = at;
        // A schedule runs an instant only once, even if that run found nothing to fire, so a past one gets a new schedule.
        if (!isNew || new Date(at) > now) obsolete.delete(key);
        const payload = { objectType: type.name, slot: trigger.slot };
        if (isNew) puts.push({ owner, key, timing: { kind: 'once' as const, at }, payload });
      }
      for (const key of obsolete) await this.schedules.removeByOwner(tx, owner, { handler: FireTriggerHandler, key });
      aligned.push({ ...record, scheduled, typeVersion: type.version });
    }
    if (puts.length > 0) await this.schedules.putMany(tx, FireTriggerHandler, puts);
    return aligned;
  }

  async removeAll(tx: EntityManager, record: StoredRecord): Promise<void> {
    await this.schedules.removeByOwner(tx, ownerOf(record));
  }
}

function plan(
  type: StoredType,
  trigger: Trigger,
  { old, record }: Transition,
  now: Date,
): { at?: string; isNew?: boolean } {
  const scheduled = old.scheduled[trigger.slot];
  const date = dateOf(type, trigger, record);
  const dateChanged = date !== dateOf(type, trigger, old);
  if (!dateChanged && old.typeVersion >= trigger.typeVersion) return { at: scheduled };

  const at = instantOf(trigger, date);
  if (!at) return {};
  if (trigger.firePast) return { at, isNew: at !== scheduled || new Date(at) <= now };
  if (at === scheduled) return { at };
  // An instant that passed while the rollout was on its way still fires.
  return at >= (dateChanged ? now.toISOString() : trigger.since) ? { at, isNew: true } : {};
}
