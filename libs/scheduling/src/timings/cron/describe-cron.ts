import cronstrue from 'cronstrue';
import { secondsOfDay } from '../wall-clock/times.js';
import { fewTimesInWords } from '../words.js';
import { parseExpression } from './expression.js';

export function describeCron(expression: string, path: string): string {
  const parsed = parseExpression(expression, path);
  const [second, minute, hour, date, month, weekday] = parsed.map((field) => field.text);
  const words = (...fields: unknown[]): string => cronstrue.toString(fields.join(' '), { use24HourTimeFormat: true });
  const few = fewTimesInWords(secondsOfDay(parsed[2].values, parsed[1].values, parsed[0].values));
  const time = few ? `At ${few}` : words(second === '0' ? '' : second, minute, hour, '* * *');

  // cronstrue joins the two day fields with "and", and cannot list L, W or # beside other items.
  const days = (...fields: unknown[]): string => words('0 0', ...fields).replace(/^At 00:00(, )?(only )?/, '');
  const alternatives = [
    ...separately(date!).map((item) => days(item, '* *') || 'every day'),
    ...separately(weekday!).map((item) => days('* *', item) || 'every day'),
  ];
  const everyDay = few ? 'every day' : '';
  const months = days('*', month, '*').replace(/^in /, 'only in ');
  return [time, alternatives.join(', or ') || everyDay, months].filter(Boolean).join(', ');
}

function separately(field: string): string[] {
  if (field === '*') return [];
  if (!/[LW#]/.test(field)) return [field];
  return field.split(',').flatMap((item) => {
    const [, first, last, turn] = /^(\d)-(\d)(#\d|L)$/.exec(item) ?? [];
    if (!turn) return item;
    return Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => `${Number(first) + index}${turn}`);
  });
}
