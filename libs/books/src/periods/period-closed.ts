import { FinalFailure } from 'tickwork/scheduling';
import { Conflict } from '#foundation';
import { monthOf } from './months.js';

export class PeriodClosed extends Conflict {
  constructor(date: string) {
    const period = monthOf(date);
    super(
      `Nothing can be posted on ${date}, because the period ${period} is closed. ` +
        `Reopen it with POST /v1/books/periods/${period}/reopen`,
      { period },
    );
  }
}

/** For a handler: if `work` meets a closed period, the run fails for good, and its notice says how to mend it. */
export async function failOnClosedPeriod<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof PeriodClosed ? new FinalFailure(`${error.message}, then retry this run`) : error;
  }
}
