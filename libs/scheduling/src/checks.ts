import { InvalidInput, refuseUnstorable, suggest } from '#foundation';

const MAX_JSON_BYTES = 64 * 1024;

export function wholeNumber(value: unknown, field: string, min: number, max: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw new InvalidInput(field, `must be a whole number from ${min} to ${max}`);
}

export function oneOf<Value extends string>(value: unknown, field: string, values: readonly Value[]): Value {
  if (values.includes(value as Value)) return value as Value;
  const given = typeof value === 'object' ? JSON.stringify(value) : String(value);
  throw new InvalidInput(field, `cannot be ${given.slice(0, 50)}${suggest(given, values)}`);
}

export function shortText(value: unknown, field: string, maxLength = 200): string {
  if (typeof value !== 'string' || value === '' || value.length > maxLength) {
    throw new InvalidInput(field, `must be text of 1 to ${maxLength} characters`);
  }
  refuseUnstorable(value, field);
  return value;
}

export function stableName(value: unknown, field: string): string {
  if (typeof value === 'string' && /^[A-Za-z][\w.-]{0,99}$/.test(value)) return value;
  throw new InvalidInput(field, 'must be a letter and then up to 99 letters, digits, dots, dashes or underscores');
}

/** The value as it will read once stored. Nothing becomes null. */
export function asStored(value: unknown, field: string): unknown {
  if (value === undefined || value === null) return null;
  refuseUnstorable(value, field);
  const json = JSON.stringify(value);
  if (Buffer.byteLength(json) > MAX_JSON_BYTES) throw new InvalidInput(field, 'must be at most 64 KiB as JSON');
  return JSON.parse(json);
}
