import { LRUCache } from 'lru-cache';
import { SECOND } from '#foundation';
import { spend } from '../budget.js';
import { greatestCommonDivisor, modulo } from '../wall-clock/dates.js';
import { Combined, secondsOfDay, type Rising } from '../wall-clock/times.js';
import { matchesDay } from './day-filter.js';
import { periodsOf } from './periods.js';
import type { Rule } from './rule.js';

const SECONDS_PER_DAY = 86_400;
const STEPS_PER_LIST = 8;

/** The seconds of the day at which a rule occurs, for a day that meets its interval and its date parts. */
export type DayTimes = (day: number) => Rising;

/** Undefined when no time of any day can meet the rule, which a search would take long to show. */
export function dayTimesOf(rule: Rule): DayTimes | undefined {
  const { frequency, hours = [], minutes = [], seconds = [], positions } = rule;
  if (frequency === 'SECONDLY') return withinDay(rule, 1, [0]);
  if (frequency === 'MINUTELY') return withinDay(rule, 60, seconds);
  if (frequency === 'HOURLY') return withinDay(rule, 3600, new Combined(minutes, 60, seconds));
  const times = secondsOfDay(hours, minutes, seconds);
  if (positions && frequency !== 'DAILY') return pickedAcrossDays(rule, positions, times);
  const daily = positions ? pick(times, positions) : times;
  return daily.length > 0 ? () => daily : undefined;
}

/** BYSETPOS: the members of a period's set that stand at the given positions. */
function pick(set: Rising, positions: number[]): number[] {
  const indexes = positions
    .filter((position) => Math.abs(position) <= set.length)
    .map((position) => (position > 0 ? position - 1 : set.length + position));
  return [...new Set(indexes)].sort((a, b) => a - b).map((index) => set.at(index)!);
}

function pickedAcrossDays(rule: Rule, positions: number[], times: Rising): DayTimes {
  const periods = periodsOf(rule);
  let days: number[] = [];
  let picked: number[] = [];
  let [first, end] = [0, 0];
  return (day) => {
    if (day < first || day >= end) {
      const period = periods.numberOn(day, rule.weekStart);
      const [from, to] = [periods.firstDayOf(period, rule.weekStart), periods.firstDayOf(period + 1, rule.weekStart)];
      spend(to - from + STEPS_PER_LIST * (2 + positions.length));
      const matching: number[] = [];
      for (let other = from; other < to; other++) if (matchesDay(rule, other)) matching.push(other - from);
      [first, end, days] = [from, to, matching];
      picked = pick(new Combined(days, SECONDS_PER_DAY, times), positions);
    }
    spend(2 + (picked.length >> 2));
    const midnight = (day - first) * SECONDS_PER_DAY;
    return picked
      .filter((time) => time >= midnight && time < midnight + SECONDS_PER_DAY)
      .map((time) => time - midnight);
  };
}

// A rule's lists can add up to a number for each second of the day, so only a few rules keep theirs.
const timesByPhase = new LRUCache<Rule, Map<number, Rising>>({ max: 16 });

/** For periods of `length` seconds, less than a day, each with occurrences at `offsets` from its beginning. */
function withinDay(rule: Rule, length: number, offsets: Rising): DayTimes | undefined {
  const picked = rule.positions ? pick(offsets, rule.positions) : offsets;
  const startPeriod = Math.floor(rule.start / SECOND / length);
  // Over all days, the interval reaches each period that is a multiple of this stride from the start.
  const stride = greatestCommonDivisor(rule.interval, SECONDS_PER_DAY / length);
  const isReachable = stride === 1 || periodsOfDay(rule, length, modulo(startPeriod, stride), stride).length > 0;
  if (picked.length === 0 || !isReachable) return undefined;
  return (day) => {
    spend(2);
    const phase = modulo(startPeriod - (day * SECONDS_PER_DAY) / length, rule.interval);
    let known = timesByPhase.get(rule);
    if (!known) timesByPhase.set(rule, (known = new Map<number, Rising>()));
    let times = known.get(phase);
    if (!times)
      known.set(phase, (times = new Combined(periodsOfDay(rule, length, phase, rule.interval), length, picked)));
    return times;
  };
}

/** The numbers of a day's periods, from `first` on at each `interval`, that meet the rule's limits on the time. */
function periodsOfDay(rule: Rule, length: number, first: number, interval: number): Rising {
  const { hours } = rule;
  const minutes = length <= 60 ? rule.minutes : undefined;
  const seconds = length === 1 ? rule.seconds : undefined;
  const count = Math.ceil((SECONDS_PER_DAY / length - first) / interval);
  spend(3 * STEPS_PER_LIST);
  if (!hours && !minutes && !seconds) return { length: count, at: (index) => first + index * interval };

  spend(2 * count);
  const periods: number[] = [];
  for (let period = first; period * length < SECONDS_PER_DAY; period += interval) {
    const time = period * length;
    if (hours && !hours.includes(Math.floor(time / 3600))) continue;
    if (minutes && !minutes.includes(Math.floor(time / 60) % 60)) continue;
    if (!seconds || seconds.includes(time % 60)) periods.push(period);
  }
  return periods;
}
