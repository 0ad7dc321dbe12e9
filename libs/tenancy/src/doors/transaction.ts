import type { PoolClient, QueryResult } from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { describeError } from '#foundation';
import { classify, isDatabaseFault, markAsFault } from './database-faults.js';
import { beginSql, enterSql, TRANSACTION_TIMEOUTS, type Door } from './door.js';
import { Loan, type Lender, type Send } from './loan.js';
import { Wire } from './wire.js';

// The server ends every statement sooner than this, so a longer silence means that the network has gone.
const LONGEST_SILENCE = TRANSACTION_TIMEOUTS.statement + 10_000;

/** One open transaction behind a door. Most code wants `Doors.workspace` and its like, which also close it. */
export class Transaction {
  /** Set when PostgreSQL itself has failed this transaction. */
  fault?: unknown;
  private closed = false;
  private readonly wire: Wire;
  private readonly lender: Lender;
  private unanswered = 0;
  private readonly silence = setTimeout(() => {
    if (this.unanswered > 0) this.onConnectionError(new Error('PostgreSQL has stopped answering'));
  }, LONGEST_SILENCE).unref();

  private constructor(
    dataSource: DataSource,
    private readonly client: PoolClient,
    private readonly giveBack: (destroy?: boolean) => void,
  ) {
    client.on('error', this.onConnectionError);
    this.wire = new Wire(client);
    this.lender = { dataSource, send: this.send, ending: false, statements: 0 };
  }

  static async begin(dataSource: DataSource, door: Door): Promise<Transaction> {
    const begin = beginSql(door);
    const [client, giveBack] = await (dataSource.driver as PostgresDriver)
      .obtainMasterConnection()
      .catch((cause: unknown) => {
        const hint = /timeout/i.test(describeError(cause))
          ? '. If the pool is exhausted: work that has a tx must use it, not ask for a second connection'
          : '';
        throw markAsFault(new Error(`No database connection could be had (${describeError(cause)})${hint}`, { cause }));
      });
    const transaction = new Transaction(dataSource, client as PoolClient, giveBack as (destroy?: boolean) => void);
    try {
      // Awaited, since a statement that followed a failed BEGIN would run outside the door.
      await transaction.send(begin);
    } catch (error) {
      transaction.destroy();
      throw markAsFault(error);
    }
    return transaction;
  }

  /** Lends the transaction to `work`, whose tx throws from the moment that it has ended. */
  lend<Result>(work: (tx: EntityManager) => Promise<Result>): Promise<Result> {
    return this.loan().run(work);
  }

  /** For a caller that wants to know afterwards how the work used the transaction. */
  loan(): Loan {
    return new Loan(this.lender);
  }

  /** Changes door between two loans, for work that must be atomic across workspaces. */
  async enter(door: Door): Promise<void> {
    await this.send(enterSql(door));
  }

  /** `closingSql` travels with the COMMIT, in one round trip. If it fails, nothing is committed. */
  async commit(closingSql?: string): Promise<QueryResult[]> {
    this.lender.ending = true;
    // A call that nobody awaited is still on its way through TypeORM, for no longer than this.
    await new Promise((resolve) => process.nextTick(resolve));
    if (this.lender.straggler) throw this.lender.straggler;
    const answer = await this.send(closingSql ? `${closingSql}; COMMIT` : 'COMMIT');
    this.close(false);
    const answers = [answer].flat();
    if (answers.at(-1)?.command !== 'COMMIT') throw new Error('The transaction was aborted, so nothing was committed');
    return answers;
  }

  /** Does nothing once the transaction has ended, so it suits a `finally`. */
  async rollback(): Promise<void> {
    if (this.closed) return;
    this.lender.ending = true;
    await this.send('ROLLBACK').then(
      () => this.close(false),
      () => this.destroy(),
    );
  }

  /** Closes the connection, for work that cannot be waited for. PostgreSQL rolls back. */
  destroy(): void {
    this.close(true);
  }

  readonly send: Send = async (statement, parameters) => {
    if (this.closed) throw this.fault ?? new Error('This transaction is over');
    this.unanswered++;
    this.silence.refresh();
    try {
      return await this.wire.send(statement, parameters);
    } catch (error) {
      classify(error);
      if (this.fault && this.closed) markAsFault(error);
      if (isDatabaseFault(error)) this.fault ??= error;
      throw error;
    } finally {
      this.unanswered--;
    }
  };

  private readonly onConnectionError = (error: Error): void => {
    if (this.closed) return;
    this.fault ??= markAsFault(error);
    this.destroy();
  };

  private close(destroy: boolean): void {
    if (this.closed) return;
    this.closed = true;
    clearTimeout(this.silence);
    if (destroy) this.client.connection.stream.destroy();
    else this.client.off('error', this.onConnectionError);
    if (!destroy) this.wire.restore();
    this.giveBack(destroy);
  }
}
