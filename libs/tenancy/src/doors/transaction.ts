import type { PoolClient, QueryResult } from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { describeError } from '#foundation';
import { classify, isDatabaseFault, markAsFault } from './database-faults.js';
import { beginSql, enterSql, TRANSACTION_TIMEOUTS, type Door } from './door.js';
import { Loan, type Send } from './loan.js';

// The server ends every statement sooner than this, so a longer silence means that the network has gone.
const LONGEST_SILENCE = TRANSACTION_TIMEOUTS.statement + 10_000;

/** One open transaction behind a door. Most code wants `Doors.workspace` and its like, which also close it. */
export class Transaction {
  /** Set when PostgreSQL itself has failed this transaction. */
  fault?: unknown;
  private closed = false;
  private loan?: Loan;
  private unanswered = 0;
  private readonly silence = setTimeout(() => {
    if (this.unanswered > 0) this.onConnectionError(new Error('PostgreSQL has stopped answering'));
  }, LONGEST_SILENCE).unref();

  private constructor(
    private readonly dataSource: DataSource,
    private readonly client: PoolClient,
    private readonly giveBack: (destroy?: boolean) => void,
  ) {
    client.on('error', this.onConnectionError);
  }

  static async begin(dataSource: DataSource, door: Door): Promise<Transaction> {
    const begin = beginSql(door);
    const [client, giveBack] = await (dataSource.driver as PostgresDriver)
      .obtainMasterConnection()
      .catch((cause: unknown) => {
        const hint = 'If the pool is exhausted: work that has a tx must use it, not ask for a second connection';
        throw markAsFault(
          new Error(`No database connection could be had (${describeError(cause)}). ${hint}`, { cause }),
        );
      });
    const transaction = new Transaction(dataSource, client as PoolClient, giveBack as (destroy?: boolean) => void);
    try {
      await transaction.send(begin);
    } catch (error) {
      transaction.destroy();
      throw markAsFault(error);
    }
    return transaction;
  }

  /** Lends the transaction to `work`, whose tx throws from the moment that it has ended. */
  async lend<Result>(work: (tx: EntityManager) => Promise<Result>): Promise<Result> {
    const loan = (this.loan = new Loan(this.dataSource, this.send));
    try {
      const result = await work(loan.tx);
      await loan.end();
      return result;
    } finally {
      loan.revoke();
    }
  }

  /** Changes door between two loans, for work that must be atomic across workspaces. */
  async enter(door: Door): Promise<void> {
    await this.send(enterSql(door));
  }

  /** `closingSql` travels with the COMMIT, in one round trip. If it fails, nothing is committed. */
  async commit(closingSql?: string): Promise<QueryResult[]> {
    const answer = await this.send(closingSql ? `${closingSql}; COMMIT` : 'COMMIT');
    this.close(false);
    const answers = [answer].flat();
    if (answers.at(-1)?.command !== 'COMMIT') throw new Error('The transaction was aborted, so nothing was committed');
    return answers;
  }

  /** Does nothing once the transaction has ended, so it suits a `finally`. */
  async rollback(): Promise<void> {
    if (this.closed) return;
    this.loan?.revoke();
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
      return await this.client.query(statement, parameters);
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
    this.giveBack(destroy);
  }
}
