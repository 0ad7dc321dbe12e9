import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import {
  Clock,
  Conflict,
  InvalidInput,
  newId,
  NotFound,
  refuseUnknown,
  requireId,
  validate,
  type Page,
} from '#foundation';
import { Ledger } from '../../ledger/ledger.js';
import { findRecords } from '../filters/find-records.js';
import { RecordSchedules } from '../triggers/record-schedules.js';
import { refuseStale, type Field, type StoredType } from '../types/object-type.js';
import { existing } from '../types/object-types.js';
import { holdType, readType } from '../types/object-types.sql.js';
import { claimKeys, deleteKeys, insertKeys, releaseUnlessReferred, type Key } from './keys.sql.js';
import { RecordQuery, toRecord } from './record.js';
import type { CustomRecord, NewRecord, RecordChange, RecordRemoval, StoredRecord } from './record.js';
import { deleteRecord, readRecord, storeRecord } from './records.sql.js';
import { keyOf, withValues } from './values.js';

/** Every refusal comes before the first write, so a caller that catches one has nothing half written. */
@Injectable()
export class Records {
  constructor(
    private readonly clock: Clock,
    private readonly ledger: Ledger,
    private readonly schedules: RecordSchedules,
  ) {}

  async create(tx: EntityManager, typeName: string, input: NewRecord): Promise<CustomRecord> {
    refuseUnknown(input, ['values'], '');
    const type = existing(await holdType(tx, typeName), typeName);
    const now = this.clock.now();
    const empty = { id: newId(now), version: 0, typeVersion: type.version, data: {}, scheduled: {} };
    const data = withValues(type, {}, input.values);
    const record = await this.save(tx, type, { ...empty, createdAt: now, updatedAt: now }, data, now);
    await this.ledger.append(tx, [{ type: 'record.created', data: record }]);
    return record;
  }

  async get(tx: EntityManager, typeName: string, id: string): Promise<CustomRecord> {
    const type = existing(await readType(tx, typeName), typeName);
    return toRecord(type, await recordOf(tx, type, id));
  }

  async list(tx: EntityManager, typeName: string, query: RecordQuery = {}): Promise<Page<CustomRecord>> {
    const type = existing(await readType(tx, typeName), typeName);
    const { data, nextCursor } = await findRecords(tx, type, validate(RecordQuery, query));
    return { data: data.map((record) => toRecord(type, record)), nextCursor };
  }

  /** A change that changes no value keeps the version, and appends no event. */
  async change(tx: EntityManager, typeName: string, id: string, input: RecordChange): Promise<CustomRecord> {
    refuseUnknown(input, ['version', 'values'], '');
    if (!Number.isInteger(input.version)) throw new InvalidInput('version', 'must be the version that you read');
    const type = existing(await holdType(tx, typeName), typeName);
    const old = await recordOf(tx, type, id, 'FOR NO KEY UPDATE');
    refuseStale('record', old.version, input.version);
    const data = withValues(type, old.data, input.values);
    const changed = type.fields.filter(({ slot }) => data[slot] !== old.data[slot]);
    if (changed.length === 0) return toRecord(type, old);

    const record = await this.save(tx, type, old, data, this.clock.now());
    const previous = Object.fromEntries(changed.map(({ name, slot }) => [name, old.data[slot] ?? null]));
    await this.ledger.append(tx, [{ type: 'record.updated', data: { ...record, previous } }]);
    return record;
  }

  async remove(tx: EntityManager, typeName: string, id: string, { version }: RecordRemoval = {}): Promise<void> {
    const type = existing(await holdType(tx, typeName), typeName);
    const record = await recordOf(tx, type, id, 'FOR UPDATE');
    refuseStale('record', record.version, version ?? record.version);
    const referrer = await releaseUnlessReferred(tx, type.id, record.id);
    if (referrer) {
      const { field, objectType, recordId } = referrer;
      throw new Conflict(
        `The ${field} of ${objectType} ${recordId} refers to this record: change that first`,
        referrer,
      );
    }
    await this.schedules.removeAll(tx, record);
    await deleteRecord(tx, type.id, record.id);
    await this.ledger.append(tx, [{ type: 'record.deleted', data: toRecord(type, record) }]);
  }

  private async save(
    tx: EntityManager,
    type: StoredType,
    old: StoredRecord,
    data: StoredRecord['data'],
    now: Date,
  ): Promise<CustomRecord> {
    const keptSlots = type.fields.map(({ slot }) => slot).filter((slot) => data[slot] === old.data[slot]);
    const keys = type.fields.flatMap(({ slot, unique = false, targetTypeId }): Key[] => {
      const value = data[slot];
      if (value === undefined || value === old.data[slot]) return [];
      return [{ slot, key: keyOf(value), is_unique: unique, target_type_id: targetTypeId }];
    });
    await refuseBrokenRules(tx, type, keys);

    const changed = { ...old, data, version: old.version + 1, updatedAt: now };
    const [record = changed] = await this.schedules.align(tx, type, [{ old, record: changed }], now);
    await storeRecord(tx, type.id, record);
    if (old.version > 0) await deleteKeys(tx, type.id, record.id, keptSlots);
    await insertKeys(tx, type.id, record.id, keys);
    return toRecord(type, record);
  }
}

async function recordOf(
  tx: EntityManager,
  type: StoredType,
  id: string,
  lock?: Parameters<typeof readRecord>[3],
): Promise<StoredRecord> {
  const record = await readRecord(tx, type.id, requireId(type.name, id), lock);
  if (!record) throw new NotFound(type.name, id);
  return record;
}

/** Takes locks that keep the answer true until the commit. */
async function refuseBrokenRules(tx: EntityManager, type: StoredType, keys: Key[]): Promise<void> {
  const fieldAt = (slot: number): Field => type.fields.find((field) => field.slot === slot) as Field;
  const taken = await claimKeys(
    tx,
    type.id,
    keys.filter((key) => key.is_unique),
  );
  if (taken) {
    const details = { field: fieldAt(taken.slot).name, recordId: taken.recordId };
    throw new Conflict(`${details.field} must be unique, and record ${taken.recordId} has this value`, details);
  }
  for (const { slot, key, target_type_id: targetTypeId } of keys) {
    if (!targetTypeId || (await readRecord(tx, targetTypeId, key, 'FOR KEY SHARE'))) continue;
    throw new InvalidInput(`values.${fieldAt(slot).name}`, `names no record of ${fieldAt(slot).to}`);
  }
}
