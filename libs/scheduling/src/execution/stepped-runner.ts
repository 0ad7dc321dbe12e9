import { Injectable, Logger } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock, describeError, groupBy } from '#foundation';
import type { SteppedHandler } from '../handlers/handler.js';
import { Batcher } from './batcher.js';
import { Capacities } from './capacities.js';
import { Cutoff } from './cutoff.js';
import { endingOf } from './ending.js';
import { finishRunsSql, wokeSchedule } from './fence.js';
import type { LeasedRun } from './leases.js';
import { Outcomes } from './outcomes.js';
import { asStoredResult, SteppedAttempt } from './stepped-attempt.js';

type Finished = { woke: boolean; at: Date };

/** Executes stepped handlers. Runs that end with no commit of their own are marked done together. */
@Injectable()
export class SteppedRunner {
  private readonly logger = new Logger('Runs');
  private readonly finishing = new Batcher(async (runs: LeasedRun[]) =>
    Array<Finished>(runs.length).fill(await this.finish(runs)),
  );

  constructor(
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly capacities: Capacities,
    private readonly outcomes: Outcomes,
  ) {}

  /** `onHandlerDone` frees the run's capacity, which its bookkeeping does not need. */
  async execute(run: LeasedRun, onHandlerDone: () => void): Promise<void> {
    const cutoff = new Cutoff(this.clock, run.handler.timeout);
    const attempt = new SteppedAttempt(run, cutoff, this.clock, this.doors, this.capacities.transactions);
    run.abort = cutoff.cut;
    let finished: Finished;
    try {
      const result = await cutoff
        .race(async () => {
          const returned = await (run.handler.instance as SteppedHandler).perform(attempt.context);
          await attempt.finishCalls();
          return returned;
        })
        .finally(() => {
          attempt.end();
          onHandlerDone();
        });
      if (!attempt.committed) run.result = asStoredResult(result, 'result');
      // One run that has lost its lease fails the whole batch, so each then tries for itself.
      finished = attempt.committed ?? (await this.finishing.add(run).catch(() => this.finish([run])));
    } catch (error) {
      await attempt.closing?.catch(() => undefined);
      if (!attempt.committed) return this.outcomes.ended([run], endingOf(error, this.clock.now()));
      this.logger.error({
        message: `${run.handler.name} threw after its commit: ${describeError(error)}`,
        runId: run.id,
      });
      finished = attempt.committed;
    }
    await this.outcomes.succeeded([run], finished.woke, finished.at);
  }

  private async finish(runs: LeasedRun[]): Promise<Finished> {
    const transaction = await this.doors.begin({ role: 'system' });
    try {
      const at = this.clock.now();
      const statements = [...groupBy(runs, (run) => run.lease_id).values()].map((ofLease) =>
        finishRunsSql(ofLease, at),
      );
      return { woke: wokeSchedule(await transaction.commit(statements.join('; '))), at };
    } finally {
      await transaction.rollback();
    }
  }
}
