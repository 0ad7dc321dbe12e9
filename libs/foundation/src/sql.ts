import type { EntityManager } from 'typeorm';

/** The rows of any statement. TypeORM's own `query` answers UPDATE and DELETE in another form. */
export async function rows<Row>(tx: EntityManager, sql: string, parameters?: unknown[]): Promise<Row[]> {
  if (!tx.queryRunner?.isTransactionActive) {
    throw new Error('This needs the EntityManager of an open transaction, so that it commits with your own changes');
  }
  return (await tx.queryRunner.query(sql, parameters, true)).records as Row[];
}

export async function firstRow<Row>(tx: EntityManager, sql: string, parameters?: unknown[]): Promise<Row | undefined> {
  return (await rows<Row>(tx, sql, parameters))[0];
}

/** For a statement that always answers with one row. */
export async function onlyRow<Row>(tx: EntityManager, sql: string, parameters?: unknown[]): Promise<Row> {
  const row = await firstRow<Row>(tx, sql, parameters);
  if (!row) throw new Error('A statement that always answers with a row gave none');
  return row;
}
