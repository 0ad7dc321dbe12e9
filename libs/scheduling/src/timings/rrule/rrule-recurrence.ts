import { DAY, HOUR, MINUTE, SECOND } from '#foundation';
import type { Recurrence, RruleTiming } from '../timing.js';
import { Calendar } from '../wall-clock/calendar.js';
import { firstByWallClock } from '../wall-clock/clock-changes.js';
import { dayOf, DAYS_PER_CYCLE, greatestCommonDivisor, LAST_DAY, modulo, parseWallTime } from '../wall-clock/dates.js';
import { countBelow, NONE, type Rising } from '../wall-clock/times.js';
import type { Zone } from '../wall-clock/zone.js';
import { matchesDay } from './day-filter.js';
import { dayTimesOf, type DayTimes } from './day-times.js';
import { periodsOf, type Periods } from './periods.js';
import { parseRule, type Frequency, type Rule } from './rule.js';

const SHORT_PERIODS: Partial<Record<Frequency, number>> = { SECONDLY: SECOND, MINUTELY: MINUTE, HOURLY: HOUR };

export function rruleRecurrence(timing: RruleTiming, zone: Zone, path: string): Recurrence {
  const rule = parseRule(timing.rule, parseWallTime(timing.start), zone, `${path}.rule`);
  const calendar = new RuleCalendar(rule);
  return {
    followsWallClock: true,
    firstFrom(instant) {
      const found = firstByWallClock(calendar, zone, instant);
      return found > (rule.until ?? Infinity) ? Infinity : found;
    },
  };
}

/** Goes straight to the day that is asked about. Only a COUNT is followed from the start, a day at a time. */
class RuleCalendar extends Calendar {
  protected readonly months: number[] | undefined;
  protected readonly cycle: number;
  protected lastDay: number;
  private readonly periods: Periods;
  private readonly dayTimes?: DayTimes;
  private readonly startPeriod: number;
  private countLeft: number;
  private uncountedDay: number;
  private lastWall = Infinity;

  constructor(private readonly rule: Rule) {
    super();
    const { frequency, interval, start, until } = rule;
    const periods = (this.periods = periodsOf(rule));
    const shortPeriod = SHORT_PERIODS[frequency];
    this.months = rule.months;
    this.cycle = (DAYS_PER_CYCLE * interval) / greatestCommonDivisor(interval, periods.perCycle);
    this.lastDay = Math.min(LAST_DAY, dayOf(until ?? Infinity) + 1);
    this.dayTimes = dayTimesOf(rule);
    this.startPeriod = shortPeriod ? Math.floor(start / shortPeriod) : periods.numberOn(dayOf(start), rule.weekStart);
    this.countLeft = rule.count ?? Infinity;
    this.uncountedDay = dayOf(start);
  }

  override firstFrom(wall: number): number {
    if (!this.dayTimes) return Infinity;
    const found = super.firstFrom(Math.max(wall, this.rule.start));
    if (found !== Infinity && this.rule.count) this.countThrough(dayOf(found));
    return found > this.lastWall ? Infinity : found;
  }

  protected timesOn(day: number): Rising {
    return this.dayTimes && matchesDay(this.rule, day) ? this.dayTimes(day) : NONE;
  }

  protected override alignedFrom(day: number): number {
    const { interval, weekStart } = this.rule;
    if (interval === 1) return day;
    const { periods } = this;
    const period = periods.numberOn(day, weekStart);
    const periodsToWait = modulo(this.startPeriod - period, interval);
    return periodsToWait === 0 ? day : periods.firstDayOf(period + periodsToWait, weekStart);
  }

  /** Goes on from where it last stopped, and sets `lastWall` if the COUNT runs out by the end of `lastDay`. */
  private countThrough(lastDay: number): void {
    const { start } = this.rule;
    while (this.lastWall === Infinity) {
      const day = this.candidateFrom(this.uncountedDay);
      if (day > lastDay) return;
      const times = this.timesOn(day);
      const beforeStart = day === dayOf(start) ? countBelow(times, (start - day * DAY) / SECOND) : 0;
      if (times.length - beforeStart >= this.countLeft) {
        this.lastWall = day * DAY + times.at(beforeStart + this.countLeft - 1)! * SECOND;
        this.lastDay = day;
      }
      this.countLeft -= times.length - beforeStart;
      this.uncountedDay = day + 1;
    }
  }
}
