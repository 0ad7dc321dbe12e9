import { Injectable } from '@nestjs/common';
import { Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, newId, NotFound, pageById, validate, type Page, type PageRequest } from '#foundation';
import { Ledger } from '../../ledger/ledger.js';
import { MAX_TYPES } from '../limits.js';
import { countRecords } from '../records/records.sql.js';
import { RolloutHandler, rolloutOwner } from '../triggers/rollout.handler.js';
import { NewObjectType, ObjectTypeChange } from './definitions.js';
import { refuseMisfits } from './misfits.js';
import { named, refuseStale, toObjectType, type ObjectType, type Rollout, type StoredType } from './object-type.js';
import { deleteType, listTypes, lockForChange, readType, storeType } from './object-types.sql.js';
import { needsRollout, revise } from './revision.js';

export function existing(type: StoredType | undefined, name: string): StoredType {
  if (!type) throw new NotFound('object type', name.slice(0, 100));
  return type;
}

@Injectable()
export class ObjectTypes {
  constructor(
    private readonly clock: Clock,
    private readonly ledger: Ledger,
    private readonly schedules: Schedules,
  ) {}

  async create(tx: EntityManager, input: NewObjectType): Promise<ObjectType> {
    const { name, ...definition } = validate(NewObjectType, input);
    const types = await lockForChange(tx, name);
    if (named(types, name)) throw new Conflict(`The object type ${name} exists already`);
    if (types.length >= MAX_TYPES) throw new Conflict(`A workspace has at most ${MAX_TYPES} object types`);
    const now = this.clock.now();
    const empty = { id: newId(now), name, version: 0, lastSlot: 0, fields: [], triggers: [], rollout: null };
    const type = revise({ ...empty, createdAt: now, updatedAt: now }, definition, types, now);
    await storeType(tx, type);
    return this.tell(tx, 'created', type);
  }

  async get(tx: EntityManager, name: string): Promise<ObjectType> {
    return toObjectType(existing(await readType(tx, name), name));
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<ObjectType>> {
    return pageById(page, async (afterId, count) => (await listTypes(tx, afterId, count)).map(toObjectType));
  }

  /** Refuses a change that a stored record would not fit. Writes to the type's records wait for the commit. */
  async change(tx: EntityManager, name: string, input: ObjectTypeChange): Promise<ObjectType> {
    const { version, ...change } = validate(ObjectTypeChange, input);
    const types = await lockForChange(tx, name);
    const old = existing(named(types, name), name);
    refuseStale('object type', old.version, version);
    const type = revise(old, change, types, this.clock.now());
    await refuseMisfits(tx, old, type);
    if (needsRollout(old, type)) type.rollout = await this.startRollout(tx, type);
    await storeType(tx, type);
    return this.tell(tx, 'updated', type);
  }

  async remove(tx: EntityManager, name: string): Promise<void> {
    const types = await lockForChange(tx, name);
    const type = existing(named(types, name), name);
    const referrer = types.find((other) => other !== type && other.fields.some(({ to }) => to === name));
    if (referrer) throw new Conflict(`A field of ${referrer.name} refers to ${name}: remove that field first`);
    const count = await countRecords(tx, type.id);
    if (count > 0) throw new Conflict(`${name} still has records, ${count} in all: delete them first`);
    await this.schedules.removeByOwner(tx, rolloutOwner(type), { handler: RolloutHandler });
    await deleteType(tx, type.id);
    await this.tell(tx, 'deleted', type);
  }

  /** Takes the place of one that is under way, and does what that left undone too. */
  private async startRollout(tx: EntityManager, type: StoredType): Promise<Rollout | null> {
    const owner = rolloutOwner(type);
    await this.schedules.removeByOwner(tx, owner, { handler: RolloutHandler });
    const total = await countRecords(tx, type.id);
    if (total === 0) return null;
    const { id } = await this.schedules.put(tx, RolloutHandler, {
      owner,
      timing: { kind: 'once', at: type.updatedAt },
    });
    return { state: 'running', done: 0, total, scheduleId: id, afterId: null };
  }

  private async tell(tx: EntityManager, what: string, type: StoredType): Promise<ObjectType> {
    const data = toObjectType(type);
    await this.ledger.append(tx, [{ type: `object-type.${what}`, data }]);
    return data;
  }
}
