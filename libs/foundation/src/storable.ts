import { inspect } from 'node:util';
import { InvalidInput } from './refusals.js';

export const MAX_NESTING = 32;

const UNSTORABLE = /[\0\p{Surrogate}]/u;

/** Refuses what PostgreSQL or JSON would reject or quietly change: NUL, lone surrogates, NaN, endless nesting. */
export function refuseUnstorable(value: unknown, path: string, depth = 0): void {
  if (typeof value === 'string') {
    if (UNSTORABLE.test(value)) throw new InvalidInput(path, 'must not hold a NUL character or a lone surrogate');
  } else if (typeof value === 'number') {
    if (!Number.isFinite(value)) throw new InvalidInput(path, 'must be a finite number');
  } else if (typeof value === 'bigint' || typeof value === 'function' || value instanceof Map || value instanceof Set) {
    throw new InvalidInput(path, 'must be a value that JSON can hold');
  } else if (typeof value === 'object' && value !== null) {
    if (depth >= MAX_NESTING) throw new InvalidInput(path, `is nested more than ${MAX_NESTING} levels deep`);
    for (const [key, member] of Object.entries(value)) {
      if (UNSTORABLE.test(key))
        throw new InvalidInput(path || 'input', 'has a key with a NUL character or a lone surrogate');
      refuseUnstorable(member, path ? `${path}.${key}` : key, depth + 1);
    }
  }
}

/** Any thrown value as bounded text that can be stored. */
export function describeError(error: unknown, maxLength = 2000): string {
  const { message, code, name } = Object(error) as { message?: unknown; code?: unknown; name?: unknown };
  const text = [message, code, name, error].find((part) => typeof part === 'string' && part !== '') ?? inspect(error);
  return String(text).slice(0, maxLength).replace(new RegExp(UNSTORABLE, 'gu'), '\uFFFD');
}
