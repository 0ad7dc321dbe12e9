import { groupBy, InvalidInput, refuseUnstorable, suggest } from '#foundation';
import { SORTED_LENGTH } from '../limits.js';
import { keyOf, toValue } from '../records/values.js';
import { named, type Field, type StoredType } from '../types/object-type.js';

/** The keys from `low` up to, and without, `high`. */
export type Range = [low: string, high: string];

/** All that a query asks of one field. */
export interface Condition {
  slot: number;
  /** Its key lies in one of these, which do not overlap. Null if it must have no value. */
  ranges: Range[] | null;
  /** Each range is a single key, so the index has its records in order of id. */
  isExact: boolean;
}

const LAST = '\u{10FFFF}'.repeat(SORTED_LENGTH + 1);
export const ANY_KEY: Range = ['', LAST];

/** No key holds a NUL, so none lies between. */
const next = (key: string): string => `${key}\u0001`;

const OPERATORS: Record<string, (key: string) => Range[]> = {
  eq: (key) => [[key, next(key)]],
  ne: (key) => [
    ['', key],
    [next(key), LAST],
  ],
  lt: (key) => [['', key]],
  lte: (key) => [['', next(key)]],
  gt: (key) => [[next(key), LAST]],
  gte: (key) => [[key, LAST]],
  prefix: (key) => [[key, key + LAST]],
};

/** As PostgreSQL compares keys, which is not how JavaScript compares text. */
export function isBefore(key: string, other: string): boolean {
  return Buffer.compare(Buffer.from(key), Buffer.from(other)) < 0;
}

export function fieldNamed(type: StoredType, name: string, path: string): Field {
  const field = named(type.fields, name);
  if (field) return field;
  const hint = suggest(
    name,
    type.fields.map((each) => each.name),
  );
  throw new InvalidInput(path, `names ${name.slice(0, 100)}, which is not a field of ${type.name}${hint}`);
}

/** All filters must hold, except that one of a field's `eq` filters is enough. */
export function toConditions(type: StoredType, filters: string[]): Condition[] {
  const parsed = [...new Set(filters)].map((filter) => parse(type, filter));
  return [...groupBy(parsed, ({ slot }) => slot)].map(([slot, own]) => {
    const exact = own.filter(({ isExact }) => isExact).flatMap(({ ranges }) => ranges ?? []);
    const others = own.filter(({ isExact }) => !isExact).map(({ ranges }) => ranges);
    if (others.includes(null)) return { slot, ranges: own.length === 1 ? null : [], isExact: true };
    const start = exact.length > 0 ? [...new Map(exact)] : [ANY_KEY];
    return { slot, ranges: (others as Range[][]).reduce(intersect, start), isExact: exact.length > 0 };
  });
}

function parse(type: StoredType, filter: string): Condition {
  refuseUnstorable(filter, 'filter');
  const [name = '', operator = '', ...rest] = filter.split(':');
  const field = fieldNamed(type, name, 'filter');
  const { slot } = field;
  const path = `filter.${name}`;
  if (operator === 'missing' || operator === 'present') {
    if (rest.length > 0) throw new InvalidInput(path, `takes no value after ${operator}`);
    return { slot, ranges: operator === 'present' ? [ANY_KEY] : null, isExact: false };
  }
  const rangesOf = Object.hasOwn(OPERATORS, operator) && OPERATORS[operator];
  if (!rangesOf) {
    const hint = suggest(operator, [...Object.keys(OPERATORS), 'missing', 'present']);
    throw new InvalidInput(path, `needs an operator, as in ${name}:eq:VALUE${hint}`);
  }
  if (rest.length === 0) throw new InvalidInput(path, `needs a value, as in ${name}:${operator}:VALUE`);
  if (operator === 'prefix' && field.type !== 'text') throw new InvalidInput(path, 'is not text, so it has no prefix');
  const text = rest.join(':');
  if (text.length > SORTED_LENGTH && operator !== 'eq' && operator !== 'ne') {
    throw new InvalidInput(path, `takes at most ${SORTED_LENGTH} characters after ${operator}`);
  }
  return { slot, ranges: rangesOf(keyOf(toValue(field, fromText(field, text), path))), isExact: operator === 'eq' };
}

function fromText({ type }: Field, text: string): unknown {
  if (type === 'number' && text.trim() !== '') return Number(text);
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  return text;
}

function intersect(ranges: Range[], others: Range[]): Range[] {
  return ranges
    .flatMap(([low, high]) =>
      others.map(([from, to]): Range => [isBefore(low, from) ? from : low, isBefore(to, high) ? to : high]),
    )
    .filter(([low, high]) => isBefore(low, high));
}
