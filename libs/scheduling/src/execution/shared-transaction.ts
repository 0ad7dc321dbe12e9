import type { Loan, Transaction } from 'tickwork/tenancy';
import { asStored } from '../checks.js';
import type { BatchHandler, TransactionalHandler } from '../handlers/handler.js';
import { RetryAfter } from '../handlers/signals.js';
import { toWorkspaceId } from '../scopes.js';
import type { Cutoff } from './cutoff.js';
import { detailsOf, type LeasedRun } from './leases.js';
import type { Pace } from './pace.js';

/** A savepoint for each run would cost a round trip each, and cross PostgreSQL's cliff at 64 subtransactions. */
const RUNS_PER_SAVEPOINT = 16;

interface Call {
  run: LeasedRun;
  loan: Loan;
  threw: boolean;
  error?: unknown;
}

/** Runs of one workspace and handler in one transaction, with the effect of one after another. */
export class SharedTransaction {
  /** Their work stands in the transaction. */
  readonly done: LeasedRun[] = [];
  readonly failures: Call[] = [];
  /** Their work was rolled back along with another run's. */
  undone: LeasedRun[] = [];
  /** The runs whose handler has not returned. */
  readonly going = new Set<LeasedRun>();
  called = 0;
  /** How many of `done` the latest savepoint keeps. */
  private saved = 0;

  constructor(
    private readonly transaction: Transaction,
    private readonly cutoff: Cutoff,
  ) {}

  /** Stops when something had to be rolled back, and once the pace's slice of time is spent. */
  async handleEach(handler: TransactionalHandler, runs: LeasedRun[], pace: Pace): Promise<void> {
    const end = performance.now() + pace.slice;
    do {
      if (this.done.length - this.saved >= RUNS_PER_SAVEPOINT) {
        await this.transaction.send('SAVEPOINT tickwork_runs');
        this.saved = this.done.length;
      }
      const start = performance.now();
      const wave = runs.slice(this.called, this.called + pace.width);
      const calls = await Promise.all(wave.map((run) => this.call(handler, run)));
      if (this.cutoff.reason) return;
      pace.learn(
        calls.map(({ loan }) => loan.statements),
        performance.now() - start,
      );
      if (!(await this.account(calls))) return;
    } while (this.called < runs.length && performance.now() < end);
  }

  async handleAll(handler: BatchHandler, runs: LeasedRun[]): Promise<void> {
    const batch = {
      workspaceId: toWorkspaceId(runs[0]?.workspace_id ?? ''),
      runs: runs.map(detailsOf),
      signal: this.cutoff.signal,
    };
    const results = await this.transaction.lend(async (tx) => handler.handleBatch({ ...batch, tx }));
    if (this.cutoff.reason) return;
    const oneEach = Array.isArray(results) && results.length === runs.length;
    runs.forEach((run, index) => (run.result = oneEach ? asStored(results[index], 'result') : null));
    this.done.push(...runs);
  }

  private async call(handler: TransactionalHandler, run: LeasedRun): Promise<Call> {
    const loan = this.transaction.loan();
    this.called++;
    this.going.add(run);
    try {
      const result = await loan.run((tx) =>
        handler.handle(Object.assign(detailsOf(run), { tx, signal: this.cutoff.signal })),
      );
      if (!this.cutoff.reason) run.result = asStored(result, 'result');
      return { run, loan, threw: false };
    } catch (error) {
      return { run, loan, threw: true, error: this.transaction.fault ?? error };
    } finally {
      if (!this.cutoff.reason) this.going.delete(run);
    }
  }

  /** Sorts a wave into done, failed and undone. Answers whether the transaction can take more runs. */
  private async account(calls: Call[]): Promise<boolean> {
    const overtaken = calls.some(({ loan }) => loan.overtaken);
    const guilty = overtaken ? [] : guiltyOf(calls.filter(({ threw }) => threw));
    this.failures.push(...guilty);
    for (const call of calls) if (!guilty.includes(call)) this.done.push(call.run);
    if (!overtaken && guilty.every(({ loan }) => loan.statements === 0)) {
      return !guilty.some(({ error }) => error instanceof RetryAfter);
    }
    this.undone = this.done.splice(this.saved);
    if (this.saved > 0) await this.transaction.send('ROLLBACK TO SAVEPOINT tickwork_runs');
    return false;
  }
}

/** Whoever came after a run that failed has met its writes or its error, so of those with statements only the first is to blame. */
function guiltyOf(threw: Call[]): Call[] {
  const first = Math.min(...threw.map(({ loan }) => (loan.statements > 0 ? loan.position : Infinity)));
  return threw.filter(({ loan }) => loan.statements === 0 || loan.position === first);
}
