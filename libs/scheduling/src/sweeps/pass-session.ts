import { setMaxListeners } from 'node:events';
import type { EntityManager } from 'typeorm';
import type { Clock } from '#foundation';
import type { Door, Doors, Transaction } from 'tickwork/tenancy';
import { blameWrite, readOnly } from '../execution/reading.js';
import type { PassDefinition } from './definition.js';
import type { AnyPass, AtomicPass, CandidateQuery, Discovery, Pass, SystemPass } from './pass.js';
import { TimedOut, within } from './time-limit.js';

type TimedWork<Lent, Result> = (lent: Lent, signal: AbortSignal) => Promise<Result>;

export interface SweepScope {
  doors: Doors;
  clock: Clock;
  signal: AbortSignal;
  /** Closes each transaction that commits. Null in a dry run, which commits nothing. */
  fenceSql: string | null;
}

// Statistics lag behind tables whose due rows come and go, and must not talk the planner out of an index.
const DISCOVERY_SETTINGS = 'SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off';

/** One pass in one run: its budget, and its transactions, each of them timed and fenced. */
export class PassSession<Instance extends AnyPass = AnyPass> {
  readonly startedAt: Date;
  readonly signal: AbortSignal;
  private readonly stopper = new AbortController();
  private readonly cancelDeadline: () => void;

  constructor(
    readonly pass: PassDefinition<Instance>,
    private readonly scope: SweepScope,
  ) {
    this.startedAt = this.now();
    this.signal = AbortSignal.any([scope.signal, this.stopper.signal]);
    setMaxListeners(0, this.signal);
    this.cancelDeadline = scope.clock.after(pass.deadline, () =>
      this.stop(new TimedOut(`The pass did not finish within ${pass.deadline} ms`)),
    );
  }

  isRecordPass(): this is PassSession<Pass<unknown>> {
    return 'apply' in this.pass.instance;
  }

  isAtomicPass(): this is PassSession<AtomicPass> {
    return 'applyAtomically' in this.pass.instance;
  }

  isSystemPass(): this is PassSession<SystemPass> {
    return 'applyBatch' in this.pass.instance;
  }

  now(): Date {
    return this.scope.clock.now();
  }

  elapsed(): number {
    return this.now().getTime() - this.startedAt.getTime();
  }

  isBudgetSpent(): boolean {
    return this.elapsed() >= this.pass.budget;
  }

  /** Cuts off whatever the pass is doing. */
  stop(reason: unknown): void {
    this.stopper.abort(reason);
  }

  close(): void {
    this.cancelDeadline();
  }

  timed<Result>(
    what: string,
    work: (signal: AbortSignal) => Result | Promise<Result>,
    signal = this.signal,
  ): Promise<Result> {
    return within({ clock: this.scope.clock, ms: this.pass.timeout, what, signal }, work);
  }

  candidateQuery(
    discover: (discovery: Discovery) => CandidateQuery | Promise<CandidateQuery>,
  ): Promise<CandidateQuery> {
    return this.timed('discover', () => discover.call(this.pass.instance, { now: this.startedAt }));
  }

  discover<Result>(work: (tx: EntityManager) => Promise<Result>): Promise<Result> {
    return this.transact('discover', { role: 'discovery' }, null, async (transaction) => {
      await transaction.send(DISCOVERY_SETTINGS);
      return transaction.lend(work);
    });
  }

  read<Result>(door: Door, work: (tx: EntityManager) => Promise<Result>, signal = this.signal): Promise<Result> {
    return this.transact('read', door, null, (transaction) => transaction.lend(readOnly(work)), signal).catch(
      blameWrite('apply'),
    );
  }

  write<Result>(door: Door, work: TimedWork<EntityManager, Result>): Promise<Result> {
    return this.writeAcross(door, (transaction, signal) => transaction.lend((tx) => work(tx, signal)));
  }

  /** For work that changes doors as it goes. */
  writeAcross<Result>(door: Door, work: TimedWork<Transaction, Result>): Promise<Result> {
    return this.transact('apply', door, this.scope.fenceSql, work);
  }

  /** For the library's own notes on the pass, which are kept even when the pass has been cut off. */
  note<Result>(work: (tx: EntityManager) => Promise<Result>): Promise<Result> {
    if (this.scope.fenceSql === null) throw new Error('A dry run keeps no notes');
    return this.scope.doors.through({ role: 'system' }, work, this.scope.fenceSql);
  }

  private async transact<Result>(
    what: string,
    door: Door,
    fenceSql: string | null,
    work: TimedWork<Transaction, Result>,
    signal = this.signal,
  ): Promise<Result> {
    signal.throwIfAborted();
    const transaction = await this.scope.doors.begin(door);
    const destroyOnAbort = (own: AbortSignal): Promise<Result> => {
      own.addEventListener('abort', () => transaction.destroy());
      return work(transaction, own);
    };
    try {
      const result = await this.timed(what, destroyOnAbort, signal);
      if (fenceSql !== null) await transaction.commit(fenceSql);
      return result;
    } catch (error) {
      // The pass may have wrapped or replaced the fault that it met.
      throw transaction.fault ?? error;
    } finally {
      await transaction.rollback();
    }
  }
}

export function checkCount(count: unknown, method: string): number {
  if (typeof count === 'number' && Number.isInteger(count) && count >= 0) return count;
  throw new Error(`${method} must answer how many records it changed, as a whole number`);
}
