import { DAY, SECOND } from '#foundation';
import { spend } from '../budget.js';
import { dayOf, monthOf } from './dates.js';
import { countBelow, type Rising } from './times.js';

const STEPS_PER_MONTH = 4;

/** A pattern of wall times, which knows nothing of zones. Cron expressions and recurrence rules both become one. */
export abstract class Calendar {
  /** The months in which it may occur; undefined for all. */
  protected abstract readonly months: readonly number[] | undefined;
  /** The pattern repeats after this many days, so a search that long which finds nothing never will. */
  protected abstract readonly cycle: number;
  protected abstract readonly lastDay: number;

  /** The seconds of the day at which it occurs, on a day that `candidateFrom` gave. */
  protected abstract timesOn(day: number): Rising;

  /** The first wall time at or after `wall`; Infinity when there is none. */
  firstFrom(wall: number): number {
    const firstDay = dayOf(wall);
    const lastDay = Math.min(this.lastDay, firstDay + this.cycle);
    for (let day = this.candidateFrom(firstDay); day <= lastDay; day = this.candidateFrom(day + 1)) {
      const times = this.timesOn(day);
      const passed = day === firstDay ? countBelow(times, (wall - day * DAY) / SECOND) : 0;
      if (passed < times.length) return day * DAY + times.at(passed)! * SECOND;
    }
    return Infinity;
  }

  /** Passes over the days that the pattern's interval leaves out. */
  protected alignedFrom(day: number): number {
    return day;
  }

  /** The first day from `from` on that is worth a look. */
  protected candidateFrom(from: number): number {
    spend(1);
    let day = this.alignedFrom(from);
    while (this.months && day <= this.lastDay) {
      const month = monthOf(day);
      if (this.months.includes(month.number)) break;
      spend(STEPS_PER_MONTH);
      day = this.alignedFrom(month.firstDay + month.length);
    }
    return day;
  }
}
