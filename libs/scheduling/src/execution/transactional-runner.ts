import { Injectable } from '@nestjs/common';
import { Doors, isDatabaseFault, type Transaction } from 'tickwork/tenancy';
import { Clock, groupBy, halves } from '#foundation';
import type { BatchHandler, TransactionalHandler } from '../handlers/handler.js';
import type { HandlerDefinition } from '../handlers/run-handler.js';
import { RetryAfter } from '../handlers/signals.js';
import { doorOf } from '../scopes.js';
import { Capacities } from './capacities.js';
import type { Patience } from './capacity.js';
import { Cutoff, ShuttingDown, TimedOut } from './cutoff.js';
import { endingOf, isLockConflict } from './ending.js';
import { finishRunsSql, isLeaseLost, wokeSchedule } from './fence.js';
import { Leases, type LeasedRun } from './leases.js';
import { Outcomes } from './outcomes.js';
import { Pace } from './pace.js';
import { SharedTransaction } from './shared-transaction.js';
import { Suspects } from './suspects.js';

interface Aftermath {
  /** Groups of runs that still need a transaction. */
  again: LeasedRun[][];
  recorded?: Promise<unknown>;
  /** The groups are halves of a failed one, in search of the guilty run. */
  searching?: boolean;
}

/** Executes transactional and batch handlers, in as few transactions as is safe. */
@Injectable()
export class TransactionalRunner {
  private readonly paces = new Map<HandlerDefinition, Pace>();

  constructor(
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly capacities: Capacities,
    private readonly suspects: Suspects,
    private readonly leases: Leases,
    private readonly outcomes: Outcomes,
  ) {}

  async execute(runs: LeasedRun[], patience: Patience): Promise<void> {
    // A run with a troubled past gets a transaction of its own.
    const groups = groupBy(runs, (run) => (run.failures + run.losses > 0 ? run : run.workspace_id));
    await Promise.all(
      [...groups.values()].map((group) =>
        this.suspects.isolate(group[0] as LeasedRun, patience, () => this.work(group, patience)),
      ),
    );
  }

  private async work(runs: LeasedRun[], patience: Patience | undefined): Promise<void> {
    const [first] = runs;
    if (!first) return;
    const permit = await this.capacities.transactions.acquire(
      { workspaceId: first.workspace_id, handler: first.handler.name },
      patience,
    );
    if (!permit) return this.outcomes.ended(runs, { kind: 'returned' });
    const { again, recorded, searching } = await this.transact(first, runs).finally(permit);
    // Handing back the halves of a failed batch would let them join up again, and the search would never end.
    await Promise.all([recorded, ...again.map((group) => this.work(group, searching ? undefined : patience))]);
  }

  private async transact({ handler, workspace_id }: LeasedRun, runs: LeasedRun[]): Promise<Aftermath> {
    const cutoff = new Cutoff(this.clock, handler.timeout);
    const instance = handler.instance as TransactionalHandler | BatchHandler;
    let transaction: Transaction | undefined;
    let shared: SharedTransaction | undefined;
    try {
      transaction = await this.doors.begin(doorOf(workspace_id));
      const work = (shared = new SharedTransaction(transaction, cutoff));
      for (const run of runs) run.abort = cutoff.cut;
      await cutoff.race(() =>
        'handle' in instance ? work.handleEach(instance, runs, this.paceOf(handler)) : work.handleAll(instance, runs),
      );
      return await this.commit(transaction, work, runs);
    } catch (error) {
      if (cutoff.reason) transaction?.destroy();
      else await transaction?.rollback();
      return await this.afterLoss(cutoff.reason ?? transaction?.fault ?? error, runs, shared);
    }
  }

  private paceOf(handler: HandlerDefinition): Pace {
    const pace = this.paces.get(handler) ?? new Pace(handler.timeout);
    this.paces.set(handler, pace);
    return pace;
  }

  private async commit(
    transaction: Transaction,
    { done, undone, failures }: SharedTransaction,
    runs: LeasedRun[],
  ): Promise<Aftermath> {
    const now = this.clock.now();
    const recorded = [];
    if (done.length === 0) {
      await transaction.rollback();
    } else {
      const answers = await transaction.commit(finishRunsSql(done, now));
      recorded.push(this.outcomes.succeeded(done, wokeSchedule(answers), now));
    }
    for (const { run, error } of failures) recorded.push(this.outcomes.ended([run], endingOf(error, now)));
    const unreached = runs.slice(done.length + undone.length + failures.length);
    // What the slice did not reach is slow, so it spreads over more connections.
    let again = failures.length > 0 ? [undone, unreached] : [undone, ...halves(unreached)];
    if (failures.some(({ error }) => error instanceof RetryAfter)) {
      recorded.push(this.outcomes.ended(again.flat(), { kind: 'returned' }));
      again = [];
    }
    return { again, recorded: Promise.all(recorded) };
  }

  /** The whole transaction is gone. Finds out whose fault that was, if anybody's. */
  private async afterLoss(error: unknown, runs: LeasedRun[], work?: SharedTransaction): Promise<Aftermath> {
    const end = (ended: LeasedRun[], shared: boolean): Promise<void> =>
      this.outcomes.ended(ended, endingOf(error, this.clock.now(), shared));
    if (runs.length === 1) return { again: [], recorded: end(runs, false) };
    if (isLeaseLost(error)) {
      const held = await this.leases.dropLost(runs).catch(() => runs);
      return held.length < runs.length ? { again: [held] } : { again: [], recorded: end(runs, true) };
    }
    if (error instanceof TimedOut && work && work.going.size > 0) {
      return {
        again: halves(runs.filter((run) => !work.going.has(run))),
        recorded: end([...work.going], work.called > 1),
      };
    }
    const nobodysFault = error instanceof ShuttingDown || (isDatabaseFault(error) && !isLockConflict(error));
    if (nobodysFault || error instanceof TimedOut || error instanceof RetryAfter)
      return { again: [], recorded: end(runs, true) };
    return { again: halves(runs), searching: true };
  }
}
