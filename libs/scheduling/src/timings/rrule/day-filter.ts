import { spend } from '../budget.js';
import { firstDayOf, firstDayOfWeek, monthOf, weekdayOf, type Month } from '../wall-clock/dates.js';
import type { Rule, WeekdayTurn } from './rule.js';

/** Whether a day meets all of a rule's BY parts that are about dates. */
export function matchesDay(rule: Rule, day: number): boolean {
  const { months, monthDays, yearDays, weekdays, weeks } = rule;
  if (!months && !monthDays && !yearDays && !weekdays && !weeks) return true;
  const month = monthOf(day);
  return (
    (!months || months.includes(month.number)) &&
    (!monthDays || isListed(monthDays, day - month.firstDay, month.length)) &&
    (!yearDays || isListed(yearDays, day - month.firstDayOfYear, month.lengthOfYear)) &&
    (!weekdays || matchesWeekday(weekdays, day, month, rule.frequency === 'YEARLY' && !months)) &&
    (!weeks || matchesWeek(weeks, day, rule.weekStart))
  );
}

/** Positions count from 1 at the start, or from -1 at the end. */
function isListed(positions: number[], index: number, length: number): boolean {
  spend(positions.length >> 3);
  return positions.includes(index + 1) || positions.includes(index - length);
}

function matchesWeekday(weekdays: WeekdayTurn[], day: number, month: Month, turnsAreOfYear: boolean): boolean {
  spend(weekdays.length >> 3);
  const today = weekdayOf(day);
  const daysBefore = day - (turnsAreOfYear ? month.firstDayOfYear : month.firstDay);
  const daysAfter = (turnsAreOfYear ? month.lengthOfYear : month.length) - daysBefore - 1;
  for (const { weekday, turn } of weekdays) {
    if (weekday !== today) continue;
    if (turn === 0 || Math.abs(turn) === Math.floor((turn > 0 ? daysBefore : daysAfter) / 7) + 1) return true;
  }
  return false;
}

/** A week belongs to the year that holds its fourth day. */
function matchesWeek(weeks: number[], day: number, weekStart: number): boolean {
  spend(4);
  const fourthDay = firstDayOfWeek(day, weekStart) + 3;
  const { year, firstDayOfYear, lengthOfYear } = monthOf(day);
  let [first, end] = [firstDayOfYear, firstDayOfYear + lengthOfYear];
  if (fourthDay < first) [first, end] = [firstDayOf(year - 1), first];
  else if (fourthDay >= end) [first, end] = [end, firstDayOf(year + 2)];
  const weeksBefore = Math.floor((fourthDay - first) / 7);
  return isListed(weeks, weeksBefore, weeksBefore + Math.ceil((end - fourthDay) / 7));
}
