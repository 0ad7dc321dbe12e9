import { SECOND } from '#foundation';
import type { Rising } from './wall-clock/times.js';

const MAX_TIMES_NAMED = 6;

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

export function listed(items: readonly unknown[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${String(items.at(-1))}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A negative position counts from the end. */
export function ordinal(position: number): string {
  if (position < 0) return position === -1 ? 'last' : `${ordinal(-position)} to last`;
  const isTeen = Math.floor(position / 10) % 10 === 1;
  return `${position}${(!isTeen && ['th', 'st', 'nd', 'rd'][position % 10]) || 'th'}`;
}

export function dateInWords(wall: number): string {
  const date = new Date(wall);
  return `${date.getUTCDate()} ${MONTH_NAMES[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

function timeInWords(wall: number): string {
  return new Date(wall).toISOString().slice(-13, -5).replace(/:00$/, '');
}

/** Names seconds of the day as times, unless there are too many to read. */
export function fewTimesInWords(times: Rising): string | undefined {
  if (times.length > MAX_TIMES_NAMED) return undefined;
  return listed(Array.from({ length: times.length }, (_, index) => timeInWords(times.at(index)! * SECOND)));
}

export function dateAndTimeInWords(wall: number): string {
  return `${dateInWords(wall)} at ${timeInWords(wall)}`;
}
