import 'reflect-metadata';
import { plainToInstance } from 'class-transformer';
import { getMetadataStorage, validateSync, type ValidationError } from 'class-validator';
import { suggest } from './known-options.js';
import { InvalidInput, type FieldError } from './refusals.js';
import { refuseUnstorable } from './storable.js';

export type Shape<T> = new () => T;

const MAX_REPORTED = 20;

/** Turns plain data into an instance of a class-validator class, or refuses it, naming each bad field. */
export function validate<T extends object>(shape: Shape<T>, value: unknown, path = ''): T {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new InvalidInput(path || 'body', 'must be an object');
  }
  refuseUnstorable(value, path);
  const instance = plainToInstance(shape, value);
  const errors = validateSync(instance, { whitelist: true, forbidNonWhitelisted: true, forbidUnknownValues: false });
  const [first, ...further] = errors.flatMap((error) => fieldErrors(error, path)).slice(0, MAX_REPORTED);
  if (first) throw new InvalidInput(first.field, first.message, further);
  return instance;
}

function fieldErrors(error: ValidationError, parent: string): FieldError[] {
  const field = parent ? `${parent}.${error.property}` : error.property;
  const own = Object.entries(error.constraints ?? {}).map(([rule, message]) => ({
    field,
    message:
      rule === 'whitelistValidation'
        ? `is not known${suggest(error.property, fieldsOf(error.target))}`
        : withoutName(message, error.property),
  }));
  if (own.length > 0) return error.value === undefined ? [{ field, message: 'is required' }] : own;
  return (error.children ?? []).flatMap((child) => fieldErrors(child, field));
}

/** class-validator's own messages start with the field's name, which ours already give. */
function withoutName(message: string, name: string): string {
  for (const lead of ['', 'each value in ']) {
    if (message.startsWith(`${lead}${name} `)) return lead.replace(' in', '') + message.slice(`${lead}${name} `.length);
  }
  return message;
}

function fieldsOf(target: object | undefined): string[] {
  if (!target) return [];
  const rules = getMetadataStorage().getTargetValidationMetadatas(target.constructor, '', true, false);
  return [...new Set(rules.map((rule) => rule.propertyName))];
}
