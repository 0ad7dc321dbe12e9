import { Injectable } from '@nestjs/common';
import { DataSource, type DataSourceOptions, type EntityManager } from 'typeorm';
import type { Door } from './door.js';
import { Transaction } from './transaction.js';

export type Work<Result> = (tx: EntityManager) => Promise<Result>;

/** The only ways into the database. Each call is one transaction, committed when the work returns. */
@Injectable()
export class Doors {
  constructor(private readonly dataSource: DataSource) {}

  /** Reads and writes one workspace's rows. */
  workspace<Result>(workspaceId: string, work: Work<Result>): Promise<Result> {
    return this.through({ role: 'workspace', workspaceId }, work);
  }

  /** Reads, across workspaces, just the columns that sweep passes must find records by. */
  discovery<Result>(work: Work<Result>): Promise<Result> {
    return this.through({ role: 'discovery' }, work);
  }

  /** Reads and writes scheduling's and tenancy's own tables, and no business table. */
  system<Result>(work: Work<Result>): Promise<Result> {
    return this.through({ role: 'system' }, work);
  }

  async through<Result>(door: Door, work: Work<Result>, closingSql?: string): Promise<Result> {
    const transaction = await this.begin(door);
    try {
      const result = await transaction.lend(work);
      await transaction.commit(closingSql);
      return result;
    } finally {
      await transaction.rollback();
    }
  }

  begin(door: Door): Promise<Transaction> {
    return Transaction.begin(this.dataSource, door);
  }

  /** The same doors on a connection of their own, which an exhausted pool cannot hold up. */
  async dedicated(): Promise<{ doors: Doors; close: () => Promise<void> }> {
    const { options } = this.dataSource;
    const own = new DataSource({
      ...options,
      ...{ entities: [], subscribers: [], migrations: [], cache: false },
      ...{ synchronize: false, migrationsRun: false, dropSchema: false, installExtensions: false },
      extra: { ...(options.extra as object), max: 1 },
    } as DataSourceOptions);
    await own.initialize();
    return { doors: new Doors(own), close: () => own.destroy() };
  }
}
