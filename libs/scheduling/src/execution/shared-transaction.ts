import type { Transaction } from 'tickwork/tenancy';
import { asStored } from '../checks.js';
import type { BatchHandler, TransactionalHandler } from '../handlers/handler.js';
import { toWorkspaceId } from '../scopes.js';
import type { Cutoff } from './cutoff.js';
import { detailsOf, type LeasedRun } from './leases.js';

/** A savepoint for each run would cost a round trip each, and cross PostgreSQL's cliff at 64 subtransactions. */
const RUNS_PER_SAVEPOINT = 16;

/** Runs of one workspace and handler, executed one after another in one transaction. */
export class SharedTransaction {
  /** Their work stands in the transaction. */
  readonly done: LeasedRun[] = [];
  /** Their work was rolled back along with the failed run's. */
  undone: LeasedRun[] = [];
  /** The run whose handler is being called. */
  current?: LeasedRun;
  failure?: { run: LeasedRun; error: unknown };

  constructor(
    private readonly transaction: Transaction,
    private readonly cutoff: Cutoff,
  ) {}

  /** Stops at the first failure, and once `slice` milliseconds are spent. */
  async handleEach(handler: TransactionalHandler, runs: LeasedRun[], slice: number): Promise<void> {
    const { transaction, cutoff, done } = this;
    const end = performance.now() + slice;
    let saved = 0;
    for (const run of runs) {
      if (done.length > 0 && performance.now() > end) return;
      if (done.length - saved === RUNS_PER_SAVEPOINT) {
        await transaction.send('SAVEPOINT tickwork_runs');
        saved = done.length;
      }
      this.current = run;
      try {
        const result = await transaction.lend(async (tx) =>
          handler.handle({
            ...detailsOf(run),
            tx,
            get signal() {
              return cutoff.signal;
            },
          }),
        );
        if (cutoff.reason) return;
        run.result = asStored(result, 'result');
      } catch (error) {
        if (cutoff.reason) return;
        this.failure = { run, error: transaction.fault ?? error };
        this.undone = done.splice(saved);
        if (saved > 0) await transaction.send('ROLLBACK TO SAVEPOINT tickwork_runs');
        return;
      }
      this.current = undefined;
      done.push(run);
    }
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
}
