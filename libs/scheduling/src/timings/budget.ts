import { InvalidInput } from '#foundation';

/** Work is counted in steps (about one day looked at), not timed, so a busy machine refuses nothing extra. */
const MAX_STEPS = 1_000_000;

let stepsLeft = Infinity;

class OverBudget extends Error {}

export function spend(steps: number): void {
  stepsLeft -= steps;
  if (stepsLeft < 0) throw new OverBudget();
}

/** Runs synchronous work, and refuses `field` if it takes too many steps. Nested calls share the outer budget. */
export function withinBudget<Result>(field: string, cause: string, work: () => Result): Result {
  const isOutermost = stepsLeft === Infinity;
  if (isOutermost) stepsLeft = MAX_STEPS;
  try {
    return work();
  } catch (error) {
    throw error instanceof OverBudget ? new InvalidInput(field, cause) : error;
  } finally {
    if (isOutermost) stepsLeft = Infinity;
  }
}
