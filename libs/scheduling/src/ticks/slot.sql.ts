import type { EntityManager } from 'typeorm';
import { onlyRow } from '#foundation';
import { countRunning } from '../execution/admission.sql.js';

/** Keeps the slot's runs from being admitted until the transaction ends. False if one holds it or is about to. */
export async function tryToShareSlot(tx: EntityManager, slot: string): Promise<boolean> {
  const key = `slot:${slot}`;
  const sql = `SELECT pg_try_advisory_xact_lock_shared(hashtextextended('tickwork.admission:' || $1, 0)) AS locked`;
  return (await onlyRow<{ locked: boolean }>(tx, sql, [key])).locked && (await countRunning(tx, key)) === 0;
}
