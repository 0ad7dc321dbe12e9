import { DAY } from '#foundation';

// A wall time is what a clock shows, as milliseconds since it showed 1970-01-01T00:00. A day is counted from then too.

export const FIRST_INSTANT = Date.parse('0001-01-01T00:00:00Z');
export const LAST_INSTANT = Date.parse('9999-12-31T23:59:59.999Z');
/** East of Greenwich, the last instant falls on the next day. */
export const LAST_DAY = dayOf(LAST_INSTANT) + 1;

/** Dates and weekdays repeat after 400 years. */
export const DAYS_PER_CYCLE = 146_097;

export interface Month {
  year: number;
  /** January is 1. */
  number: number;
  firstDay: number;
  length: number;
  firstDayOfYear: number;
  lengthOfYear: number;
}

export function modulo(value: number, divisor: number): number {
  return value - Math.floor(value / divisor) * divisor;
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

export function dayOf(wall: number): number {
  return Math.floor(wall / DAY);
}

/** Sunday is 0. */
export function weekdayOf(day: number): number {
  return modulo(day + 4, 7);
}

export function firstDayOfWeek(day: number, weekStart: number): number {
  return day - modulo(weekdayOf(day) - weekStart, 7);
}

/** `month` may run past 12. */
export function firstDayOf(year: number, month = 1): number {
  // Date.UTC takes the years 0 to 99 for 1900 to 1999.
  return dayOf(Date.UTC(year + 400, month - 1)) - DAYS_PER_CYCLE;
}

let lastMonth = lookUpMonth(0);

/** Searches go from one day to the next, so the last answer is kept. */
export function monthOf(day: number): Month {
  if (day < lastMonth.firstDay || day >= lastMonth.firstDay + lastMonth.length) lastMonth = lookUpMonth(day);
  return lastMonth;
}

function lookUpMonth(day: number): Month {
  const date = new Date(day * DAY);
  const year = date.getUTCFullYear();
  const number = date.getUTCMonth() + 1;
  const firstDay = firstDayOf(year, number);
  const firstDayOfYear = firstDayOf(year);
  const length = firstDayOf(year, number + 1) - firstDay;
  return { year, number, firstDay, length, firstDayOfYear, lengthOfYear: firstDayOf(year + 1) - firstDayOfYear };
}

/** Reads `YYYY-MM-DDThh:mm:ss`; NaN if there is no such date or time. */
export function parseWallTime(text: string): number {
  const wall = Date.parse(`${text}Z`);
  // Date.parse rolls 30 February and 24:00 over into another day.
  return wall >= FIRST_INSTANT && new Date(wall).getUTCDate() === Number(text.slice(8, 10)) ? wall : NaN;
}
