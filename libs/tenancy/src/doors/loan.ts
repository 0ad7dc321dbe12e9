import type { QueryConfig, QueryResult } from 'pg';
import type { DataSource, EntityManager } from 'typeorm';

export type Send = (statement: string | QueryConfig, parameters?: unknown[]) => Promise<QueryResult>;

const ENDS_TRANSACTION = /^\s*(COMMIT|END|ABORT|ROLLBACK(?!\s+((WORK|TRANSACTION)\s+)?TO\b))\b/i;

/** A transaction, lent to a piece of work as an EntityManager that stops working when the loan ends. */
export class Loan {
  readonly tx: EntityManager;
  private ended = false;
  private unanswered = 0;
  private lastAnswer?: Promise<unknown>;
  private failure?: unknown;

  constructor(
    dataSource: DataSource,
    private readonly send: Send,
  ) {
    // The guard sits where TypeORM hands a statement to the driver: any higher, and a late one could slip past it.
    const client = Promise.resolve({ query: this.query });
    const runner = Object.assign(dataSource.driver.createQueryRunner('master'), {
      isTransactionActive: true,
      transactionDepth: 1,
      connect: () => client,
    });
    this.tx = dataSource.createEntityManager(runner);
  }

  revoke(): void {
    this.ended = true;
  }

  /** Ends the loan, and throws if the work left the transaction aborted, by an error that it swallowed or never awaited. */
  async end(): Promise<void> {
    this.revoke();
    if (this.unanswered > 0) await this.lastAnswer?.catch(() => undefined);
    if (!this.failure) return;
    await this.send('SELECT 1').catch(() => {
      throw this.failure;
    });
  }

  private readonly query: Send = async (statement, parameters) => {
    if (this.ended)
      throw new Error('This transaction is over: its tx was used after the work had ended. Is an await missing?');
    if (ENDS_TRANSACTION.test(typeof statement === 'string' ? statement : statement.text)) {
      throw new Error('This transaction is committed for you: return to commit it, or throw to roll it back');
    }
    this.unanswered++;
    try {
      return await (this.lastAnswer = this.send(statement, parameters));
    } catch (error) {
      // 25P02 only repeats that an earlier statement failed.
      if ((error as { code?: string }).code !== '25P02') this.failure = error;
      throw error;
    } finally {
      this.unanswered--;
    }
  };
}
