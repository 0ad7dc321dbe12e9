import { closest, distance } from 'fastest-levenshtein';
import { InvalidInput } from './refusals.js';

/** "; did you mean …?" for a near miss, else the names to choose from. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return '';
  const typed = name.slice(0, 100);
  const nearest = closest(typed, known);
  const isNear = distance(typed.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3);
  return isNear ? `; did you mean ${nearest}?` : `; expected one of ${known.join(', ')}`;
}

/** Refuses anything but an object whose keys are all known. `path` names the object, or is empty at the top. */
export function refuseUnknown(value: unknown, known: readonly string[], path: string): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new InvalidInput(path || 'input', 'must be an object');
  }
  for (const key of Object.keys(value)) {
    if (!known.includes(key))
      throw new InvalidInput(path ? `${path}.${key}` : key, `is not known${suggest(key, known)}`);
  }
}
