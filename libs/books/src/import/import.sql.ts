import type { EntityManager } from 'typeorm';
import { onlyRow } from '#foundation';

/** Held until the transaction ends. False if another import of the workspace holds it. */
export async function tryImportLock(tx: EntityManager, workspaceId: string): Promise<boolean> {
  const sql = `SELECT pg_try_advisory_xact_lock(hashtextextended('books.import ' || $1, 0)) AS taken`;
  return (await onlyRow<{ taken: boolean }>(tx, sql, [workspaceId])).taken;
}
