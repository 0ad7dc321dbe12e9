import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { NoticeRow } from '../notice.js';

export const CHANNEL_NAMES = ['log', 'webhook', 'slack', 'email'] as const;

export type ChannelName = (typeof CHANNEL_NAMES)[number];

/** Its subject is the channel, and its refs are the notices that wait. */
export const DELIVERY_FAILED = 'delivery-failed';

export interface Delivery extends NoticeRow {
  channel: ChannelName;
  attempts: number;
}

/** Queues for every channel, since another process may be set up for one that this process lacks. */
export async function queueDeliveries(tx: EntityManager, noticeIds: string[], now: Date): Promise<void> {
  if (noticeIds.length === 0) return;
  await rows(
    tx,
    `INSERT INTO tickwork.notice_deliveries (notice_id, channel, announcement, next_at)
     SELECT id, channel, announcements, $3 FROM tickwork.notices, unnest($2::text[]) AS channel
     WHERE id = ANY ($1) AND (kind, subject) <> ('${DELIVERY_FAILED}', channel)
     ON CONFLICT (notice_id, channel) DO UPDATE SET announcement = excluded.announcement`,
    [noticeIds, CHANNEL_NAMES, now],
  );
}

/** Takes the next message that is due, and keeps other processes from it until `heldUntil`. */
export function claimDelivery(
  tx: EntityManager,
  channel: ChannelName,
  now: Date,
  heldUntil: Date,
): Promise<Delivery | undefined> {
  return firstRow(
    tx,
    `WITH claimed AS (
       UPDATE tickwork.notice_deliveries SET next_at = $3, attempts = attempts + 1
       WHERE channel = $1 AND notice_id = (
         SELECT notice_id FROM tickwork.notice_deliveries WHERE channel = $1 AND next_at <= $2
         ORDER BY next_at LIMIT 1 FOR UPDATE SKIP LOCKED)
       RETURNING notice_id, channel, attempts)
     SELECT notices.*, channel, attempts FROM claimed JOIN tickwork.notices ON id = notice_id`,
    [channel, now, heldUntil],
  );
}

/** A later announcement, queued meanwhile, stays. */
export async function finishDelivery(tx: EntityManager, { id, channel, announcements }: Delivery): Promise<void> {
  await rows(
    tx,
    `WITH sent AS (DELETE FROM tickwork.notice_deliveries WHERE notice_id = $1 AND channel = $2 AND announcement <= $3)
     DELETE FROM tickwork.causes WHERE kind = '${DELIVERY_FAILED}' AND subject = $2 AND ref = $1::text`,
    [id, channel, announcements],
  );
}

/** Answers whether the delivery is still this attempt's. */
export async function postponeDelivery(
  tx: EntityManager,
  { id, channel, attempts }: Delivery,
  until: Date,
): Promise<boolean> {
  const postponed = await rows(
    tx,
    'UPDATE tickwork.notice_deliveries SET next_at = $4 WHERE notice_id = $1 AND channel = $2 AND attempts = $3 RETURNING 1',
    [id, channel, attempts, until],
  );
  return postponed.length > 0;
}

/** Gives up the messages about notices that were resolved before this. */
export async function dropStaleDeliveries(tx: EntityManager, resolvedBefore: Date): Promise<void> {
  await rows(
    tx,
    `WITH dropped AS (
       DELETE FROM tickwork.notice_deliveries USING tickwork.notices WHERE id = notice_id AND resolved_at < $1 RETURNING id)
     DELETE FROM tickwork.causes WHERE kind = '${DELIVERY_FAILED}' AND ref = ANY (ARRAY(SELECT id::text FROM dropped))`,
    [resolvedBefore],
  );
}
