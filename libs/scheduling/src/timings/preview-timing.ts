import { InvalidInput, refuseUnknown, toInstant } from '#foundation';
import { withinBudget } from './budget.js';
import { checkTiming } from './check-timing.js';
import { describeTiming } from './describe-timing.js';
import { seriesOf } from './series.js';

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
  const timing = checkTiming(request.timing);
  const series = seriesOf(timing);
  const occurrences: Date[] = [];
  withinBudget('count', 'is too costly to work out for this timing; ask for fewer or earlier occurrences', () => {
    while (occurrences.length < count) {
      const next = series.next(occurrences.at(-1) ?? after);
      if (!next) break;
      occurrences.push(next);
    }
  });
  return { occurrences, description: describeTiming(timing) };
}
