import { CronPattern } from 'croner';
import { LRUCache } from 'lru-cache';
import { describeError, InvalidInput, suggest } from '#foundation';
import { MONTH_NAMES, WEEKDAY_NAMES } from '../words.js';

const NICKNAMES = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);

const FIELDS = [
  { name: 'second', table: 'second', lowest: 0, highest: 59, names: [] },
  { name: 'minute', table: 'minute', lowest: 0, highest: 59, names: [] },
  { name: 'hour', table: 'hour', lowest: 0, highest: 23, names: [] },
  { name: 'day of month', table: 'day', lowest: 1, highest: 31, names: [] },
  { name: 'month', table: 'month', lowest: 1, highest: 12, names: MONTH_NAMES },
  { name: 'day of week', table: 'dayOfWeek', lowest: 0, highest: 7, names: WEEKDAY_NAMES },
] as const;

type FieldKind = (typeof FIELDS)[number];

export interface CronField {
  /** With numbers for names, and no range that wraps around. */
  text: string;
  values: number[];
  /** `15W` */
  nearestWeekdays: number[];
  /** `L` */
  lastDay: boolean;
  /** `LW` */
  lastWeekday: boolean;
  /** For each weekday, a bit for each of its five turns in a month, and a sixth for its last. */
  weekdayTurns: number[];
}

export type CronFields = [
  second: CronField,
  minute: CronField,
  hour: CronField,
  day: CronField,
  month: CronField,
  weekday: CronField,
];

// Croner takes 80 kB for each pattern that it parses. Expressions differ, but their fields repeat.
const parsedFields = new LRUCache<string, CronField>({ max: 5000 });

export function parseExpression(expression: string, path: string): CronFields {
  const spelledOut = expression.startsWith('@') ? NICKNAMES.get(expression.toLowerCase()) : expression;
  if (!spelledOut) throw new InvalidInput(path, `is not a known nickname${suggest(expression, [...NICKNAMES.keys()])}`);
  const texts = spelledOut.split(' ');
  if (texts.length !== 5 && texts.length !== 6) {
    throw new InvalidInput(path, `must have five fields, or six with seconds first, but has ${texts.length}`);
  }
  if (texts.length === 5) texts.unshift('0');
  return FIELDS.map((kind, index) => {
    const key = `${index} ${texts[index]}`;
    let field = parsedFields.get(key);
    if (!field) parsedFields.set(key, (field = parseField(texts[index]!, kind, path)));
    return field;
  }) as CronFields;
}

function parseField(typed: string, kind: FieldKind, path: string): CronField {
  try {
    const text = plainText(typed, kind);
    const alone = FIELDS.map((other) => (other === kind ? text : '*')).join(' ');
    const pattern = new CronPattern(alone, undefined, { sloppyRanges: true });
    const marked = (table: number[]): number[] => table.flatMap((mark, index) => (mark ? [index + kind.lowest] : []));
    return {
      text,
      values: marked(pattern[kind.table]),
      nearestWeekdays: marked(pattern.nearestWeekdays),
      lastDay: pattern.lastDayOfMonth,
      lastWeekday: pattern.lastWeekday,
      weekdayTurns: pattern.dayOfWeek,
    };
  } catch (error) {
    const cause = describeError(error)
      .replace(/^CronPattern: (Syntax error, )?|, Type: \w+$|\.$/g, '')
      .replace(/^Invalid value for .*/, `out of range, must be from ${kind.lowest} to ${kind.highest}`)
      .replace(/^configuration entry .*/, 'unknown name or character');
    throw new InvalidInput(path, `has a bad ${kind.name} field ${JSON.stringify(typed)}: ${cause}`);
  }
}

function plainText(typed: string, kind: FieldKind): string {
  let text = typed.toUpperCase().replaceAll('?', '*');
  kind.names.forEach((name, index) => {
    const wholeName = new RegExp(`(?<=^|[,-])(${name}|${name.slice(0, 3)})(?=L?($|[,/#-]))`, 'gi');
    text = text.replace(wholeName, String(index + kind.lowest));
  });
  if (/[^\d*,/#LW-]/.test(text)) throw new Error('unknown name or character');
  const items = text.split(',');
  if (items.includes('')) throw new Error('its list has an empty item');
  return items.map((item) => unwrapped(item.replace(/^\//, '*/'), kind)).join(',');
}

/** Spells out a range that wraps around, such as 22-2 or FRI-MON, which croner refuses. */
function unwrapped(item: string, { table, lowest, highest }: FieldKind): string {
  const [, from, to, step = '1'] = /^(\d+)-(\d+)(?:\/(\d+))?$/.exec(item) ?? [];
  const [first, last, stride] = [Number(from), Number(to), Number(step)];
  if (!(first > last && first <= highest && last >= lowest && stride > 0)) return item;
  const size = table === 'dayOfWeek' ? 7 : highest - lowest + 1;
  const values: number[] = [];
  for (let value = first; value <= last + size; value += stride) values.push(((value - lowest) % size) + lowest);
  return values.join(',');
}
