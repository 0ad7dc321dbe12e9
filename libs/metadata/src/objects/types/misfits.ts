import type { EntityManager } from 'typeorm';
import { Conflict } from '#foundation';
import { withAnotherValue, withARepeatedValue, withAValue, withoutAValue } from './misfits.sql.js';
import { named, type Field, type StoredType } from './object-type.js';

/** Changes of type under which a value and its key stay as they are stored. */
const KEEPS_VALUES = ['choice>text', 'date>text', 'date-time>text', 'text>choice'];

/** Refuses a change that some stored record would not fit. Needs the type locked for change. */
export async function refuseMisfits(tx: EntityManager, old: StoredType, type: StoredType): Promise<void> {
  for (const field of type.fields) {
    const former = named(old.fields, field.name);
    const refuse = (record: { id: string } | undefined, change: string, cause: string): void => {
      if (!record) return;
      const details = { field: field.name, recordId: record.id };
      throw new Conflict(`${field.name} cannot ${change}: record ${record.id} ${cause}`, details);
    };
    const of = [tx, type.id, field.slot] as const;

    if (field.required && !former?.required) refuse(await withoutAValue(...of), 'be required', 'has no value for it');
    if (!former) continue;
    if (!keepsValues(former, field)) {
      refuse(await withAValue(...of), `change from ${kindOf(former)} to ${kindOf(field)}`, 'has a value for it');
    }
    if (field.unique && !former.unique) {
      refuse(await withARepeatedValue(...of), 'be unique', 'has the same value as another');
    }
    const { choices } = field;
    if (choices && !former.choices?.every((choice) => choices.includes(choice))) {
      refuse(await withAnotherValue(...of, choices), 'have these choices', 'has a value that is not among them');
    }
  }
}

function keepsValues(former: Field, field: Field): boolean {
  return kindOf(former) === kindOf(field) || KEEPS_VALUES.includes(`${former.type}>${field.type}`);
}

function kindOf({ type, to }: Field): string {
  return to ? `${type} to ${to}` : type;
}
