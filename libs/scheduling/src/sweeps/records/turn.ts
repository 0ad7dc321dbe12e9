import type { LimitFunction } from 'p-limit';
import type { EntityManager } from 'typeorm';
import { chunks, describeError, DAY, MINUTE, rows, toMilliseconds } from '#foundation';
import { isDatabaseFault, type Door } from 'tickwork/tenancy';
import { codeOf, isLeaseLost } from '../../execution/fence.js';
import { raiseCauses } from '../../notices/causes.js';
import { checkCount, type PassSession } from '../pass-session.js';
import type { Candidates, Pass } from '../pass.js';
import type { PassReport } from '../reports.js';
import { TimedOut } from '../time-limit.js';
import { RECORD_QUARANTINED } from './quarantine.sql.js';
import { countFailures, deferRecords, forgetRecords, type Deferral, type RecordFailure } from './set-aside.sql.js';

const LONGEST_PLAIN_DEFERRAL = 10 * MINUTE;
// Quartering finds one bad record in as few transactions as halving, and many in fewer.
const PARTS = 4;
// A lock that has outlasted one full wait is not waited for again, part after part.
const SHORT_LOCK_WAIT = 'SET LOCAL lock_timeout = 50';
const STATEMENT_TIMEOUT = '57014';
const CONTENTION = ['55P03', '40P01', '40001'];

/** What the turns of one pass share. */
export interface TurnScope {
  session: PassSession<Pass<unknown>>;
  report: PassReport;
  transactions: LimitFunction;
  /** Whether an earlier run left failures or deferrals, which a success must clear. */
  hasSetAside: boolean;
}

/** One workspace's page. When it fails, smaller and smaller parts are tried until the guilty records stand alone. */
export class Turn {
  /** How many records were in transactions that committed. */
  applied = 0;
  /** Whether the budget ended before each record was settled. */
  isCutShort = false;
  private readonly door: Door;
  private readonly failures: RecordFailure[] = [];
  private readonly deferrals = new Map<string, Deferral>();
  private metLock = false;

  constructor(
    private readonly scope: TurnScope,
    private readonly workspaceId: string,
  ) {
    this.door = { role: 'workspace', workspaceId };
  }

  /** `unchanged` are records that this run has tried, and still finds. */
  async take(ids: string[], unchanged: string[]): Promise<void> {
    const stepOver = unchanged.map((id) => this.deferral(id));
    try {
      await this.settle(ids, (part) => this.prepareAndApply(part));
    } finally {
      await this.setAside(stepOver);
    }
  }

  private async settle(ids: string[], attempt: (part: string[]) => Promise<void>): Promise<void> {
    if (ids.length === 0) return;
    // A turn settles at least one record, so that the search for a slow one ends even if it takes many runs.
    this.isCutShort ||= this.scope.session.isBudgetSpent() && this.hasSettledAny();
    if (this.isCutShort) return;
    try {
      await attempt(ids);
    } catch (error) {
      const code = codeOf(error) ?? '';
      const isContention = isDatabaseFault(error) && CONTENTION.includes(code);
      this.scope.session.signal.throwIfAborted();
      if (isLeaseLost(error) || (isDatabaseFault(error) && !isContention)) throw error;
      this.metLock ||= isContention;

      if (ids.length > 1) {
        const hung = error instanceof TimedOut || code === STATEMENT_TIMEOUT;
        for (const part of chunks(ids, hung ? 1 : Math.ceil(ids.length / PARTS))) await this.settle(part, attempt);
      } else if (isContention) {
        this.deferrals.set(ids[0]!, this.deferral(ids[0]!));
      } else {
        this.failures.push({ id: ids[0]!, error: describeError(error, 400) });
      }
    }
  }

  private async prepareAndApply(ids: string[]): Promise<void> {
    const { session } = this.scope;
    const deferrals = new Map<string, Deferral>();
    const { instance } = session.pass;
    const prepared =
      instance.prepare &&
      (await session.timed('prepare', (signal) =>
        instance.prepare!({
          ...this.candidates(ids, signal, deferrals),
          read: (work) => this.scope.transactions(() => session.read(this.door, work, signal)),
        }),
      ));
    this.keep(deferrals);
    const remaining = ids.filter((id) => !deferrals.has(id));
    await this.settle(remaining, (part) => this.scope.transactions(() => this.apply(part, prepared)));
  }

  private async apply(ids: string[], prepared: unknown): Promise<void> {
    const { session, report, hasSetAside } = this.scope;
    const deferrals = new Map<string, Deferral>();
    const changed = await session.write(this.door, async (tx, signal) => {
      if (this.metLock) await rows(tx, SHORT_LOCK_WAIT);
      const count = await session.pass.instance.apply({ ...this.candidates(ids, signal, deferrals), tx, prepared });
      if (hasSetAside) await this.forget(tx, ids, deferrals);
      return checkCount(count, 'apply');
    });
    report.changed += changed;
    this.applied += ids.length - deferrals.size;
    this.keep(deferrals);
  }

  private forget(tx: EntityManager, ids: string[], deferrals: Map<string, Deferral>): Promise<void> {
    const done = { workspaceId: this.workspaceId, ids: ids.filter((id) => !deferrals.has(id)) };
    return forgetRecords(tx, this.scope.session.pass.key, done);
  }

  private candidates(ids: string[], signal: AbortSignal, deferrals: Map<string, Deferral>): Candidates {
    let given: Set<string> | undefined;
    const defer: Candidates['defer'] = (deferred, delay) => {
      const ms = delay === undefined ? undefined : toMilliseconds(delay, 'delay', 1, 366 * DAY);
      for (const id of [deferred].flat().map(String)) {
        if ((given ??= new Set(ids)).has(id)) deferrals.set(id, this.deferral(id, ms));
      }
    };
    return { workspaceId: this.workspaceId, ids: [...ids], now: this.scope.session.now(), signal, defer };
  }

  private deferral(id: string, ms?: number): Deferral {
    const retryAt = new Date(this.scope.session.now().getTime() + (ms ?? LONGEST_PLAIN_DEFERRAL));
    return { id, retryAt, untilDrained: ms === undefined };
  }

  private keep(deferrals: Map<string, Deferral>): void {
    for (const [id, deferral] of deferrals) this.deferrals.set(id, deferral);
  }

  private hasSettledAny(): boolean {
    return this.applied + this.failures.length + this.deferrals.size > 0;
  }

  private async setAside(stepOver: Deferral[]): Promise<void> {
    const { session, report, transactions } = this.scope;
    const { failures, workspaceId } = this;
    const deferrals = [...stepOver, ...this.deferrals.values()];
    if (failures.length + deferrals.length === 0) return;
    const { key, attempts } = session.pass;
    const write = async (tx: EntityManager): Promise<void> => {
      await deferRecords(tx, key, workspaceId, deferrals);
      const quarantined = await countFailures(tx, session.pass, workspaceId, failures, session.now());
      const causes = quarantined.map(({ id, error }) => ({
        ...{ kind: RECORD_QUARANTINED, subject: key, workspaceId, ref: id },
        message: `The pass ${key} has quarantined record ${id}, which failed ${attempts} times: ${error}. Mend the cause, then release it`,
      }));
      await raiseCauses(tx, causes, session.now());
    };
    await transactions(() => session.note(write));
    report.failed += failures.length;
    report.deferred += this.deferrals.size;
    report.recordError = failures.at(-1)?.error ?? report.recordError;
  }
}
