import { InvalidInput, suggest } from '#foundation';
import { isReserved } from '../../ledger/event-types.js';
import { MAX_FIELDS, MAX_TRIGGERS } from '../limits.js';
import { checkTriggerTiming, timingKey } from '../triggers/instants.js';
import type { FieldDefinition, ObjectTypeChange, TriggerDefinition } from './definitions.js';
import { named, type Field, type StoredType, type Trigger } from './object-type.js';

export type Revision = Omit<ObjectTypeChange, 'version'>;

/** The next version of a type. It refuses what is wrong whatever the records hold. */
export function revise(old: StoredType, change: Revision, types: StoredType[], now: Date): StoredType {
  const version = old.version + 1;
  let { lastSlot } = old;

  const fields = merge<FieldDefinition, Field>(old.fields, change.fields ?? [], change.removeFields ?? [], {
    paths: ['fields', 'removeFields'],
    most: MAX_FIELDS,
    build: (given, path, former) => toField(given, path, former?.slot ?? ++lastSlot, [old, ...types]),
  });
  const triggers = merge<TriggerDefinition, Trigger>(old.triggers, change.triggers ?? [], change.removeTriggers ?? [], {
    paths: ['triggers', 'removeTriggers'],
    most: MAX_TRIGGERS,
    build(given, path, former) {
      const trigger = toTrigger(given, path, fields);
      const kept = former && timingKey(former) === timingKey(trigger) ? former : undefined;
      return {
        ...trigger,
        slot: former?.slot ?? ++lastSlot,
        since: kept?.since ?? now.toISOString(),
        typeVersion: kept && kept.firePast === trigger.firePast ? kept.typeVersion : version,
      };
    },
  });
  for (const trigger of triggers.filter((each) => old.triggers.includes(each))) {
    if (named(fields, trigger.field)?.type === named(old.fields, trigger.field)?.type) continue;
    const path = named(fields, trigger.field) ? 'fields' : 'removeFields';
    throw new InvalidInput(path, `takes ${trigger.field} from the trigger ${trigger.name}: change or remove that too`);
  }
  return { ...old, version, lastSlot, fields, triggers, updatedAt: now };
}

/** Whether stored records have schedules to change, or values to erase. */
export function needsRollout(old: StoredType, type: StoredType): boolean {
  const slots = new Set([...type.fields, ...type.triggers].map(({ slot }) => slot));
  return (
    type.triggers.some(({ typeVersion }) => typeVersion === type.version) ||
    [...old.fields, ...old.triggers].some(({ slot }) => !slots.has(slot))
  );
}

interface Merging<Given, Item> {
  paths: [given: string, removed: string];
  most: number;
  build: (given: Given, path: string, former?: Item) => Item;
}

function merge<Given extends { name: string }, Item extends Given>(
  old: Item[],
  given: Given[],
  removed: string[],
  { paths: [path, removedPath], most, build }: Merging<Given, Item>,
): Item[] {
  const items = new Map(old.map((item) => [item.name, item]));
  const known = [...items.keys()];
  for (const name of new Set(removed)) {
    if (!items.delete(name))
      throw new InvalidInput(removedPath, `names ${name}, which is not known${suggest(name, known)}`);
  }
  for (const [index, item] of given.entries()) {
    const at = `${path}.${index}`;
    if (named(given, item.name) !== item) throw new InvalidInput(`${at}.name`, 'repeats an earlier name');
    if (removed.includes(item.name)) throw new InvalidInput(`${at}.name`, `is also in ${removedPath}`);
    items.set(item.name, build(item, at, items.get(item.name)));
  }
  if (items.size > most) throw new InvalidInput(path, `would be ${items.size}, and a type has at most ${most}`);
  return [...items.values()];
}

function toField(given: FieldDefinition, path: string, slot: number, types: StoredType[]): Field {
  const { name, type } = given;
  const [choices, to] = [given.choices ?? undefined, given.to ?? undefined];
  for (const [option, value, owner] of [
    ['choices', choices, 'choice'],
    ['to', to, 'reference'],
  ] as const) {
    if (type === owner && !value) throw new InvalidInput(`${path}.${option}`, `is required for a ${owner}`);
    if (type !== owner && value) throw new InvalidInput(`${path}.${option}`, `is only for a ${owner}`);
  }
  const targetTypeId = to && named(types, to)?.id;
  if (to && !targetTypeId) {
    throw new InvalidInput(
      `${path}.to`,
      `is not an object type${suggest(to, [...new Set(types.map(({ name }) => name))])}`,
    );
  }
  return {
    name,
    type,
    required: given.required ?? false,
    unique: given.unique ?? false,
    choices,
    to,
    slot,
    targetTypeId,
  };
}

function toTrigger(given: TriggerDefinition, path: string, fields: Field[]): TriggerDefinition {
  const dates = fields.filter(({ type }) => type === 'date' || type === 'date-time');
  const field = named(dates, given.field);
  if (!field) {
    const hint = suggest(
      given.field,
      dates.map(({ name }) => name),
    );
    throw new InvalidInput(`${path}.field`, `must name a date or date-time field${hint}`);
  }
  if (isReserved(given.emit))
    throw new InvalidInput(`${path}.emit`, `starts like the service's own event types, which are reserved`);
  return {
    name: given.name,
    emit: given.emit,
    firePast: given.firePast ?? false,
    ...checkTriggerTiming(given, field, path),
  };
}
