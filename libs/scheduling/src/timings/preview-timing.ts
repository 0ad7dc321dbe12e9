import { InvalidInput, refuseUnknown, toInstant } from '#foundation';
import { withinBudget } from './budget.js';
import { checkTiming } from './check-timing.js';
import { describeTiming } from './describe-timing.js';
import { BoundedSeries } from './series.js';
import type { CanonicalTiming } from './timing.js';

const MAX_COUNT = 1000;

export interface TimingPreviewRequest {
  timing: unknown;
  /** Exclusive. */
  after: Date | string;
  count: number;
}

export interface TimingPreview {
  /** Fewer than were asked for when the timing ends. */
  occurrences: Date[];
  description: string;
}

export function previewTiming(request: TimingPreviewRequest): TimingPreview {
  refuseUnknown(request, ['timing', 'after', 'count'], '');
  const { count } = request;
  if (!Number.isInteger(count) || count < 1 || count > MAX_COUNT) {
    throw new InvalidInput('count', `must be a whole number from 1 to ${MAX_COUNT}`);
  }
  const after = toInstant(request.after, 'after');
  return withinBudget(
    'count',
    'is too costly to work out for this timing; ask for fewer or earlier occurrences',
    () => {
      const timing = checkTiming(request.timing) as CanonicalTiming;
      const series = new BoundedSeries(timing, 'timing');
      const occurrences: Date[] = [];
      for (let last = after.getTime(); occurrences.length < count;) {
        last = series.firstFrom(last + 1);
        if (last === Infinity) break;
        occurrences.push(new Date(last));
      }
      return { occurrences, description: describeTiming(timing) };
    },
  );
}
