import { createHash } from 'node:crypto';
import type { Doors, Transaction, Work } from 'tickwork/tenancy';
import { describeError, rows, survivesUnawaited, type Clock } from '#foundation';
import { asStored, shortText } from '../checks.js';
import type { SteppedRun } from '../handlers/handler.js';
import { FinalFailure } from '../handlers/signals.js';
import { readSteps, storeStep, type StepRecord } from '../runs/steps.sql.js';
import { doorOf } from '../scopes.js';
import type { Capacity } from './capacity.js';
import type { Cutoff } from './cutoff.js';
import { finishRunsSql, holdRunSql, wokeSchedule } from './fence.js';
import { detailsOf, type LeasedRun } from './leases.js';
import { blameWrite, readOnly } from './reading.js';

const MAX_STEPS = 1000;

/** What a sweep needs to fence the transactions that it opens itself. */
export interface FencedRun<Payload = unknown> extends SteppedRun<Payload> {
  fenceSql: string;
}

/** One attempt of a stepped handler: what the handler can call, none of which works once the attempt is over. */
export class SteppedAttempt {
  committed?: { woke: boolean; at: Date };
  /** Settles when the closing transaction has. */
  closing?: Promise<unknown>;
  private over = false;
  private stored?: Promise<StepRecord[]>;
  private nextPosition = 0;
  private readonly called = new Set<string>();
  private readonly pending = new Set<Promise<unknown>>();
  private readonly open = new Map<Transaction, (reason: Error) => void>();

  constructor(
    private readonly run: LeasedRun,
    private readonly cutoff: Cutoff,
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly transactions: Capacity,
  ) {}

  get context(): FencedRun {
    const { cutoff, commit } = this;
    return {
      ...detailsOf(this.run),
      step: (name, work, options) => this.track(this.step(name, work, options)),
      read: (work) => this.track(this.read(work)),
      checkpoint: (work) => this.track(this.fenced(work)),
      progress: (value) => this.track(this.progress(value)),
      commit,
      fenceSql: holdRunSql(this.run),
      get signal() {
        return cutoff.signal;
      },
    };
  }

  /** Waits for the calls that the handler did not await, and throws if one of them fails. */
  async finishCalls(): Promise<void> {
    while (this.pending.size > 0 && !this.closing) await Promise.all(this.pending);
    await this.closing;
  }

  end(): void {
    this.over = true;
    for (const [transaction, giveUp] of this.open) {
      transaction.destroy();
      giveUp(this.endReason);
    }
  }

  private readonly step: SteppedRun['step'] = async (name, work, { atMostOnce } = {}) => {
    type Result = Awaited<ReturnType<typeof work>>;
    this.refuseIfEnded();
    if (this.called.has(shortText(name, 'step name'))) throw new FinalFailure(`Two steps are named ${name}`);
    if (this.called.add(name).size > MAX_STEPS) throw new FinalFailure(`A run may have at most ${MAX_STEPS} steps`);
    const stored = await (this.stored ??= this.run.tried
      ? this.transact((tx) => readSteps(tx, this.run.id))
      : Promise.resolve([]));
    const earlier = stored.find((record) => record.name === name);
    if (earlier?.finishedAt) return (earlier.result ?? undefined) as Result;
    const notAgain = (why: string, cause?: unknown): Error =>
      new FinalFailure(`The at-most-once step ${name} ${why}. If it had no effect, retry the run from that step`, {
        cause,
      });
    if (earlier) throw notAgain('was cut off');

    const position = stored.length + this.nextPosition++;
    const store = (finishedAt: Date | null, result: unknown): Promise<void> =>
      this.fenced((tx) => storeStep(tx, this.run, position, { name, finishedAt, result }));
    if (atMostOnce) await store(null, null);
    this.refuseIfEnded();
    let result: unknown;
    try {
      result = await work({
        idempotencyKey: `${this.run.id}-${createHash('sha256').update(name).digest('hex').slice(0, 16)}`,
      });
    } catch (error) {
      throw atMostOnce ? notAgain(`failed: ${describeError(error)}`, error) : error;
    }
    result = asStoredResult(result, `result of step ${name}`);
    await store(this.clock.now(), result);
    return (result ?? undefined) as Result;
  };

  private readonly read: SteppedRun['read'] = (work) => this.transact(readOnly(work)).catch(blameWrite('commit'));

  private readonly progress: SteppedRun['progress'] = async (value) => {
    const json = JSON.stringify(asStored(value, 'progress'));
    await this.fenced((tx) => rows(tx, 'UPDATE tickwork.runs SET progress = $2 WHERE id = $1', [this.run.id, json]));
  };

  private readonly commit: SteppedRun['commit'] = (work) => {
    if (this.closing) return Promise.reject(survivesUnawaited(new FinalFailure('A run has one closing commit')));
    const closing = this.transact(work, async (transaction, result) => {
      const at = this.clock.now();
      const answers = await transaction.commit(
        finishRunsSql([{ ...this.run, result: asStoredResult(result, 'result') }], at),
      );
      this.run.abort = undefined;
      this.committed = { woke: wokeSchedule(answers), at };
    });
    this.closing = closing;
    // The runner reports its failure, also when the handler does not await it.
    closing.catch(survivesUnawaited);
    return closing;
  };

  /** This also keeps a call that nobody awaits from ending the process with an unhandled rejection. */
  private track<Result>(call: Promise<Result>): Promise<Result> {
    const forget = (): boolean => this.pending.delete(call);
    this.pending.add(call);
    call.catch(survivesUnawaited);
    call.then(forget, forget);
    return call;
  }

  private fenced<Result>(work: Work<Result>): Promise<Result> {
    return this.transact(work, (transaction) => transaction.commit(holdRunSql(this.run)));
  }

  private async transact<Result>(
    work: Work<Result>,
    commit: (transaction: Transaction, result: Result) => Promise<unknown> = (transaction) => transaction.commit(),
  ): Promise<Result> {
    this.refuseIfEnded();
    const { workspace_id, handler } = this.run;
    // A run that asks from inside its own transaction must not wait for a permit that it may be holding itself.
    const permit =
      this.open.size > 0 ? null : await this.transactions.acquire({ workspaceId: workspace_id, handler: handler.name });
    let transaction: Transaction | undefined;
    try {
      const begun = (transaction = await this.doors.begin(doorOf(workspace_id)));
      this.refuseIfEnded();
      const result = await new Promise<Result>((resolve, reject) => {
        this.open.set(begun, reject);
        begun.lend(work).then(resolve, reject);
      });
      // Once it is on its way, only the answer tells whether the commit happened.
      this.open.delete(transaction);
      await commit(transaction, result);
      return result;
    } finally {
      if (transaction) this.open.delete(transaction);
      await transaction?.rollback();
      permit?.();
    }
  }

  private refuseIfEnded(): void {
    if (this.over || this.committed) throw this.endReason;
  }

  private get endReason(): Error {
    return this.cutoff.reason ?? new Error('This attempt is over. Is an await missing?');
  }
}

/** Another attempt would repeat the outside work, only to fail here again. */
export function asStoredResult(result: unknown, what: string): unknown {
  try {
    return asStored(result, what);
  } catch (cause) {
    throw new FinalFailure(describeError(cause), { cause });
  }
}
