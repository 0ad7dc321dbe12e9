import type { Series } from '../timings/index.js';

/** The latest occurrence after `after` and at or before `through`, found by bisection however many lie between. */
export function lastOccurrence(series: Series, after: number, through: number): number | null {
  let found: number | null = null;
  for (let low = after, high = through; low < high;) {
    const middle = found === null ? low : Math.floor((low + high) / 2);
    const next: number = series.next(new Date(middle))?.getTime() ?? Infinity;
    if (next <= through) low = found = next;
    else high = middle;
  }
  return found;
}
