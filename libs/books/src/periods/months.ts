import { seriesOf, type Timing } from 'tickwork/scheduling';
import { DAY } from '#foundation';

/** The first day of the month that lies `months` after that of `date`, which may be a day or a month. */
export function monthStart(date: string, months = 0): string {
  return dayOf(Date.UTC(Number(date.slice(0, 4)), Number(date.slice(5, 7)) - 1 + months));
}

export function monthEnd(date: string, months = 0): string {
  return dayOf(Date.parse(monthStart(date, months + 1)) - DAY);
}

export function monthOf(date: string): string {
  return date.slice(0, 'YYYY-MM'.length);
}

export function startOfDay(date: string, timeZone: string): Date {
  const daily: Timing = { kind: 'every', interval: 'P1D', start: date, timeZone };
  return seriesOf(daily).next(new Date(Date.parse(date) - DAY))!;
}

function dayOf(utc: number): string {
  return new Date(utc).toISOString().slice(0, 'YYYY-MM-DD'.length);
}
