import { createHash } from 'node:crypto';
import { InvalidInput, isId, refuseUnknown, refuseUnstorable, suggest, toInstant, type FieldError } from '#foundation';
import { MAX_RECORD_BYTES, MAX_TEXT_LENGTH, SORTED_LENGTH } from '../limits.js';
import type { Field, StoredType } from '../types/object-type.js';
import { liveData, type StoredRecord, type Value, type Values } from './record.js';

/** `data` with the given values in it, or a refusal that names each bad one. */
export function withValues(type: StoredType, data: StoredRecord['data'], values: Values): StoredRecord['data'] {
  refuseUnknown(
    values,
    type.fields.map(({ name }) => name),
    'values',
  );
  refuseUnstorable(values, 'values');
  const changed = liveData(type, data);
  const errors: FieldError[] = [];
  for (const field of type.fields) {
    const path = `values.${field.name}`;
    const given = Object.hasOwn(values, field.name) ? values[field.name] : undefined;
    try {
      if (given === null) delete changed[field.slot];
      else if (given !== undefined) changed[field.slot] = toValue(field, given, path);
      if (field.required && changed[field.slot] === undefined) throw new InvalidInput(path, 'is required');
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      errors.push(...error.errors);
    }
  }
  const [first, ...further] = errors;
  if (first) throw new InvalidInput(first.field, first.message, further);
  if (Buffer.byteLength(JSON.stringify(changed)) > MAX_RECORD_BYTES) {
    throw new InvalidInput('values', `would make the record larger than ${MAX_RECORD_BYTES} bytes`);
  }
  return changed;
}

/** The one spelling in which a value is stored. */
export function toValue({ type, choices = [], to }: Field, given: unknown, path: string): Value {
  const text = typeof given === 'string' ? given : undefined;
  switch (type) {
    case 'text':
      if (text !== undefined && text.length <= MAX_TEXT_LENGTH) return text;
      throw new InvalidInput(path, `must be text of at most ${MAX_TEXT_LENGTH} characters`);
    case 'number':
      // A larger one has already lost digits when the JSON was read. Adding 0 turns -0 into 0.
      if (typeof given === 'number' && Math.abs(given) <= Number.MAX_SAFE_INTEGER) return given + 0;
      throw new InvalidInput(path, `must be a number within ±${Number.MAX_SAFE_INTEGER}`);
    case 'boolean':
      if (typeof given === 'boolean') return given;
      throw new InvalidInput(path, 'must be true or false');
    case 'date':
      if (text && /^(?!0000)\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text)) return text;
      throw new InvalidInput(path, 'must be a date that exists, as YYYY-MM-DD');
    case 'date-time':
      return toInstant(typeof given === 'object' && !Array.isArray(given) ? given : text, path).toISOString();
    case 'choice':
      if (text && choices.includes(text)) return text;
      throw new InvalidInput(path, `is not a choice${suggest(text ?? '', choices)}`);
    case 'reference':
      if (isId(given)) return given.toLowerCase();
      throw new InvalidInput(path, `must be the id of a record of ${to}`);
  }
}

/** Text whose bytes sort as the value does, which is short enough for an index, and which no other value has. */
export function keyOf(value: Value): string {
  if (typeof value === 'boolean') return String(value);
  if (typeof value === 'number') {
    const bytes = Buffer.alloc(8);
    bytes.writeDoubleBE(value);
    const bits = bytes.readBigUInt64BE();
    return (value < 0 ? BigInt.asUintN(64, ~bits) : bits | (1n << 63n)).toString(16).padStart(16, '0');
  }
  const start = [...value.slice(0, 2 * SORTED_LENGTH)].slice(0, SORTED_LENGTH).join('');
  return start === value ? value : start + createHash('sha256').update(value).digest('base64url');
}
