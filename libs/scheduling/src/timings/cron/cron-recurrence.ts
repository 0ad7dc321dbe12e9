import type { CronTiming, Recurrence } from '../timing.js';
import { Calendar } from '../wall-clock/calendar.js';
import { firstByElapsedTime, firstByWallClock } from '../wall-clock/clock-changes.js';
import { DAYS_PER_CYCLE, LAST_DAY, monthOf, weekdayOf, type Month } from '../wall-clock/dates.js';
import { NONE, secondsOfDay, type Rising } from '../wall-clock/times.js';
import type { Zone } from '../wall-clock/zone.js';
import { parseExpression, type CronField, type CronFields } from './expression.js';

const [SUNDAY, SATURDAY] = [0, 6];
const LAST_TURN = 1 << 5;

export function cronRecurrence({ expression }: CronTiming, zone: Zone, path: string): Recurrence {
  const fields = parseExpression(expression, `${path}.expression`);
  const calendar = new CronCalendar(fields);
  const followsWallClock = !['*', '*/1'].includes(fields[2].text);
  const first = followsWallClock ? firstByWallClock : firstByElapsedTime;
  return { followsWallClock, firstFrom: (instant) => first(calendar, zone, instant) };
}

class CronCalendar extends Calendar {
  protected readonly months: number[];
  protected readonly cycle = DAYS_PER_CYCLE;
  protected readonly lastDay = LAST_DAY;
  private readonly times: Rising;
  private readonly dates?: CronField;
  private readonly weekdays?: CronField;

  constructor([second, minute, hour, date, month, weekday]: CronFields) {
    super();
    this.months = month.values;
    this.times = secondsOfDay(hour.values, minute.values, second.values);
    this.dates = date.text === '*' ? undefined : date;
    this.weekdays = weekday.text === '*' ? undefined : weekday;
  }

  protected timesOn(day: number): Rising {
    const { dates, weekdays } = this;
    if (!dates && !weekdays) return this.times;
    const month = monthOf(day);
    const matches = (dates && matchesDate(dates, day, month)) || (weekdays && matchesWeekday(weekdays, day, month));
    return matches ? this.times : NONE;
  }
}

function matchesDate(field: CronField, day: number, month: Month): boolean {
  const date = day - month.firstDay + 1;
  return (
    field.values.includes(date) ||
    (field.lastDay && date === month.length) ||
    (field.lastWeekday && date === weekdayNearest(month.length, month)) ||
    field.nearestWeekdays.some((near) => Math.abs(near - date) <= 2 && date === weekdayNearest(near, month))
  );
}

/** The Monday to Friday nearest to a date, within its month; undefined if the month is too short. */
function weekdayNearest(date: number, month: Month): number | undefined {
  if (date > month.length) return undefined;
  const weekday = weekdayOf(month.firstDay + date - 1);
  if (weekday === SATURDAY) return date === 1 ? 3 : date - 1;
  if (weekday === SUNDAY) return date === month.length ? date - 2 : date + 1;
  return date;
}

function matchesWeekday(field: CronField, day: number, month: Month): boolean {
  const daysBefore = day - month.firstDay;
  const turn = (1 << Math.floor(daysBefore / 7)) | (daysBefore + 7 >= month.length ? LAST_TURN : 0);
  return (field.weekdayTurns[weekdayOf(day)]! & turn) !== 0;
}
