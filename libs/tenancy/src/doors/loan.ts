import type { QueryConfig, QueryResult } from 'pg';
import type { DataSource, EntityManager } from 'typeorm';
import { survivesUnawaited } from '#foundation';
import { endsTransaction } from './transaction-control.js';

export type Send = (statement: string | QueryConfig, parameters?: unknown[]) => Promise<QueryResult>;

/** What the loans of one transaction share. */
export interface Lender {
  dataSource: DataSource;
  send: Send;
  /** The transaction is being committed or rolled back. */
  ending: boolean;
  statements: number;
  /** Work that had returned sent a further statement, so it is not all there, and must not be committed. */
  straggler?: Error;
}

/**
 * A transaction, lent to a piece of work as an EntityManager that stops working when the work ends.
 * Several may be out at once, but their statements never interleave, so the effect is that of one after another.
 */
export class Loan {
  statements = 0;
  /** Another loan sent a statement between two of this one's, so the later one was refused. */
  overtaken = false;
  /** Where its latest statement stands among the transaction's. */
  position = 0;
  /** The latest statement that failed of its own accord. */
  private failure?: { error: unknown };
  private ended = false;
  private returned = false;
  private unanswered = 0;
  private lastAnswer?: Promise<unknown>;

  constructor(private readonly lender: Lender) {}

  /** Throws too if the work left the transaction aborted, by an error that it swallowed or never awaited. */
  async run<Result>(work: (tx: EntityManager) => Result | Promise<Result>): Promise<Result> {
    const { dataSource } = this.lender;
    // The guard sits where TypeORM hands a statement to the driver: any higher, and a late one could slip past it.
    const client = Promise.resolve({ query: this.query });
    const runner = Object.assign(dataSource.driver.createQueryRunner('master'), {
      isTransactionActive: true,
      transactionDepth: 1,
      connect: () => client,
    });
    let result: Result;
    try {
      result = await work(dataSource.createEntityManager(runner));
      this.returned = true;
    } finally {
      this.ended = true;
    }
    if (this.unanswered > 0) await this.lastAnswer?.catch(() => undefined);
    if (this.failure) await this.lender.send('SELECT 1').catch(() => Promise.reject(this.failure?.error));
    return result;
  }

  private readonly query: Send = async (statement, parameters) => {
    try {
      this.admit(typeof statement === 'string' ? statement : statement.text);
    } catch (refusal) {
      throw survivesUnawaited(refusal);
    }
    this.unanswered++;
    try {
      return await (this.lastAnswer = this.lender.send(statement, parameters));
    } catch (error) {
      // 25P02 only repeats that an earlier statement failed.
      if ((error as { code?: string }).code !== '25P02') this.failure = { error };
      throw survivesUnawaited(error);
    } finally {
      this.unanswered--;
    }
  };

  private admit(sql: string): void {
    const { lender } = this;
    if (this.ended || lender.ending) {
      const late = new Error(
        'This transaction is over: its tx was used after the work had ended. Is an await missing?',
      );
      if (this.returned) lender.straggler ??= late;
      throw late;
    }
    if (endsTransaction(sql)) {
      throw new Error('This transaction is committed for you: return to commit it, or throw to roll it back');
    }
    this.overtaken ||= this.statements++ > 0 && this.position !== lender.statements;
    if (this.overtaken) throw new Error('Other work has used this transaction meanwhile, so this work will be redone');
    this.position = ++lender.statements;
  }
}
