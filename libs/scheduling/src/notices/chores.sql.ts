import type { EntityManager } from 'typeorm';
import { onlyRow } from '#foundation';
import type { ChannelName } from './delivery/deliveries.sql.js';
import { IS_BEHIND } from './reconciling/reconcile.sql.js';

export interface Chores {
  isBehind: boolean;
  hasExpired: boolean;
  dueChannels: ChannelName[];
}

export interface Horizons {
  now: Date;
  quietSince: Date;
  /** Notices resolved before these are no longer delivered, and no longer kept. */
  deliveredSince: Date;
  keptSince: Date;
}

/** All that the stored notices need doing, in one look. */
export function findChores(tx: EntityManager, horizons: Horizons, channels: ChannelName[]): Promise<Chores> {
  return onlyRow(
    tx,
    `SELECT ${IS_BEHIND} AS "isBehind",
       EXISTS (SELECT FROM tickwork.notices WHERE resolved_at < $4)
         OR EXISTS (SELECT FROM tickwork.notice_deliveries JOIN tickwork.notices ON id = notice_id WHERE resolved_at < $3) AS "hasExpired",
       ARRAY(
         SELECT name FROM unnest($5::text[]) AS name
         WHERE EXISTS (SELECT FROM tickwork.notice_deliveries WHERE channel = name AND next_at <= $2)) AS "dueChannels"`,
    [horizons.quietSince, horizons.now, horizons.deliveredSince, horizons.keptSince, channels],
  );
}
