import { DAYS_PER_CYCLE, firstDayOf, firstDayOfWeek, monthOf } from '../wall-clock/dates.js';
import type { Frequency, Rule } from './rule.js';

/** The stretches of time that a frequency counts, numbered in order. */
export interface Periods {
  perCycle: number;
  /** The number of the first period that overlaps a day. */
  numberOn(day: number, weekStart: number): number;
  firstDayOf(period: number, weekStart: number): number;
}

/** Day 3 was a Sunday. */
const A_SUNDAY = 3;
/** A long interval can lead past this year, to dates that JavaScript does not have. */
const FAR_YEAR = 20_000;

function perDay(count: number): Periods {
  return {
    perCycle: DAYS_PER_CYCLE * count,
    numberOn: (day) => day * count,
    firstDayOf: (period) => Math.floor(period / count),
  };
}

function ofMonths(count: number): Periods {
  return {
    perCycle: (400 * 12) / count,
    numberOn(day) {
      const { year, number } = monthOf(day);
      return Math.floor((year * 12 + number - 1) / count);
    },
    firstDayOf: (period) => (period * count > 12 * FAR_YEAR ? Infinity : firstDayOf(0, period * count + 1)),
  };
}

const PERIODS: Record<Frequency, Periods> = {
  SECONDLY: perDay(24 * 60 * 60),
  MINUTELY: perDay(24 * 60),
  HOURLY: perDay(24),
  DAILY: perDay(1),
  WEEKLY: {
    perCycle: DAYS_PER_CYCLE / 7,
    numberOn: (day, weekStart) => Math.floor((day - A_SUNDAY - weekStart) / 7),
    firstDayOf: (period, weekStart) => period * 7 + A_SUNDAY + weekStart,
  },
  MONTHLY: ofMonths(1),
  YEARLY: ofMonths(12),
};

/** Years of whole weeks: week 1 holds 4 January, and may begin in December. */
const WEEK_YEARS: Periods = {
  perCycle: 400,
  numberOn: (day, weekStart) => monthOf(firstDayOfWeek(day, weekStart) + 3).year,
  firstDayOf: (year, weekStart) => (year > FAR_YEAR ? Infinity : firstDayOfWeek(firstDayOf(year) + 3, weekStart)),
};

export function periodsOf(rule: Rule): Periods {
  return rule.weeks ? WEEK_YEARS : PERIODS[rule.frequency];
}
