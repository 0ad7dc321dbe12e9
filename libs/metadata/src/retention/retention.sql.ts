import type { EntityManager } from 'typeorm';
import { onlyRow } from '#foundation';

export interface Removal {
  /** The workspace's own window, from which `bound` was worked out. If it has another, nothing is removed. */
  ownDays: number | null;
  /** Both bounds are exclusive. */
  after: string | null;
  bound: string;
  /** About how many events to look at. */
  most: number;
  now: Date;
}

export interface Removed {
  ownDays: number | null;
  removed: number;
  /** The `after` to go on with, if events are left. */
  next: string | null;
}

/** Removes the workspace's events that no outbox entry names. The function is in the ledger's migration. */
export function removeEvents(tx: EntityManager, { ownDays, after, bound, most, now }: Removal): Promise<Removed> {
  const sql = 'SELECT own_days AS "ownDays", removed, next FROM metadata.remove_events($1, $2, $3, $4, $5)';
  return onlyRow(tx, sql, [ownDays, after, bound, most, now]);
}
