import { secondsOfDay } from '../wall-clock/times.js';
import type { Zone } from '../wall-clock/zone.js';
import { counted, dateAndTimeInWords, fewTimesInWords, listed, MONTH_NAMES, ordinal, WEEKDAY_NAMES } from '../words.js';
import type { Frequency, Rule, WeekdayTurn } from './rule.js';

const UNITS: Record<Frequency, string> = {
  SECONDLY: 'second',
  MINUTELY: 'minute',
  HOURLY: 'hour',
  DAILY: 'day',
  WEEKLY: 'week',
  MONTHLY: 'month',
  YEARLY: 'year',
};

export function describeRule(rule: Rule, zone: Zone): string {
  const { interval, months, weeks, yearDays, monthDays, weekdays, positions, count, until } = rule;
  const unit = UNITS[rule.frequency];
  const pattern = [
    `Every ${interval === 1 ? unit : counted(interval, unit)}`,
    months && `in ${listed(months.map((month) => MONTH_NAMES[month - 1]))}`,
    weeks && `in the ${ordinals(weeks)} week`,
    yearDays && `on the ${ordinals(yearDays)} day of the year`,
    monthDays && `on the ${ordinals(monthDays)} day of the month`,
    weekdays && `${(yearDays ?? monthDays) ? 'if it is' : 'on'} ${listed(weekdays.map(describeWeekday))}`,
    describeTimes(rule),
  ];
  const clauses = [
    pattern.filter(Boolean).join(' '),
    positions && `only the ${ordinals(positions)} of these in each ${unit}`,
    rule.weekStart !== 1 && (weeks || (unit === 'week' && interval > 1))
      ? `with weeks that begin on ${WEEKDAY_NAMES[rule.weekStart]}`
      : '',
    `starting ${dateAndTimeInWords(rule.start)}`,
    count && counted(count, 'time'),
    until !== undefined && `until ${dateAndTimeInWords(zone.wallTimeAt(until))}`,
  ];
  return clauses.filter(Boolean).join(', ');
}

function ordinals(positions: number[]): string {
  return listed([...positions.filter((n) => n > 0), ...positions.filter((n) => n < 0)].map(ordinal));
}

function describeWeekday({ weekday, turn }: WeekdayTurn): string {
  return `${turn === 0 ? '' : `the ${ordinal(turn)} `}${WEEKDAY_NAMES[weekday]}`;
}

function describeTimes({ frequency, hours, minutes, seconds }: Rule): string {
  const times = hours && minutes && seconds && fewTimesInWords(secondsOfDay(hours, minutes, seconds));
  if (times) return `at ${times}`;
  const isOnTheMinute = frequency !== 'SECONDLY' && seconds?.length === 1 && seconds[0] === 0;
  const units = Object.entries({ second: isOnTheMinute ? undefined : seconds, minute: minutes, hour: hours });
  const parts = units.flatMap(([unit, values]) => (values ? `${unit}${values[1] ? 's' : ''} ${listed(values)}` : []));
  if (parts.length === 0) return '';
  return `${hours && parts.length === 1 ? 'in' : 'at'} ${parts.join(' of ')}`;
}
