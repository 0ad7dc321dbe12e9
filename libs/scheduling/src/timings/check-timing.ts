import { LRUCache } from 'lru-cache';
import { InvalidInput } from '#foundation';
import { withinBudget } from './budget.js';
import { canonicalTiming } from './canonical.js';
import { BoundedSeries, TOO_COSTLY } from './series.js';
import type { CanonicalTiming, Timing } from './timing.js';
import { FIRST_INSTANT } from './wall-clock/dates.js';

const RULE_FIELD = { cron: 'expression', rrule: 'rule', every: 'interval', once: 'at' };

/** A COUNT costs more the further it is followed, so a timing must still be affordable this late. */
const FAR_FUTURE = Date.UTC(2200, 0);

const accepted = new LRUCache<string, true>({
  max: 10_000,
  maxSize: 2_000_000,
  sizeCalculation: (_accepted, json) => json.length,
});

/** The form of a timing to store. Refuses one that is malformed, never occurs or is too costly to work out. */
export function checkTiming(input: unknown, path = 'timing'): Timing {
  const timing = canonicalTiming(input, path);
  if (timing.kind === 'once') return timing;
  const json = JSON.stringify(timing);
  if (!accepted.get(json)) {
    refuseUnworkable(timing, path);
    accepted.set(json, true);
  }
  return timing;
}

function refuseUnworkable(timing: Exclude<CanonicalTiming, { kind: 'once' }>, path: string): void {
  const field = `${path}.${RULE_FIELD[timing.kind]}`;
  const series = new BoundedSeries(timing, path);
  withinBudget(field, TOO_COSTLY, () => {
    if (series.firstFrom(FIRST_INSTANT) === Infinity) {
      const limits = (['startsAt', 'endsAt', 'except'] as const).filter((key) => timing[key]);
      if (limits.length === 0 || series.recurrence.firstFrom(FIRST_INSTANT) === Infinity) {
        throw new InvalidInput(field, 'never occurs: no date and time meets all of its parts');
      }
      throw new InvalidInput(path, `never occurs: every occurrence is ruled out by ${limits.join(' and ')}`);
    }
    if (timing.kind === 'rrule') series.recurrence.firstFrom(Math.min(FAR_FUTURE, series.endsAt));
  });
}
