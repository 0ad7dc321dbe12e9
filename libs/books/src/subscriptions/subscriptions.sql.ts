import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { BillingTiming } from '../billing/periods.js';
import type { Subscription } from './subscription.js';

const SUBSCRIPTIONS = `
  SELECT id, json_build_object('ref', customer_ref, 'name', customer_name) AS customer, currency, lines, total::float8,
    timing ->> 'interval' AS interval, timing ->> 'start' AS start, timing ->> 'timeZone' AS "timeZone",
    to_json(billed_through) AS "billedThrough", schedule_id AS "scheduleId", created_at AS "createdAt"
  FROM books.subscriptions, LATERAL (
    SELECT lines, total FROM books.subscription_terms WHERE subscription_id = id ORDER BY effective_from DESC LIMIT 1) terms`;

export async function insertSubscription(
  tx: EntityManager,
  subscription: Subscription,
  timing: BillingTiming,
): Promise<void> {
  const { id, customer, currency, scheduleId, billedThrough, createdAt, lines, total } = subscription;
  await rows(
    tx,
    `WITH subscription AS (
       INSERT INTO books.subscriptions (id, customer_ref, customer_name, currency, timing, schedule_id, billed_through, created_at)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8))
     INSERT INTO books.subscription_terms (subscription_id, effective_from, lines, total) VALUES ($1, $7, $9, $10)`,
    [
      id,
      customer.ref,
      customer.name,
      currency,
      timing,
      scheduleId,
      billedThrough,
      createdAt,
      JSON.stringify(lines),
      total,
    ],
  );
}

export function readSubscription(tx: EntityManager, id: string): Promise<Subscription | undefined> {
  return firstRow(tx, `${SUBSCRIPTIONS} WHERE id = $1`, [id]);
}

export function listSubscriptions(tx: EntityManager, afterId: string | null, count: number): Promise<Subscription[]> {
  return rows(tx, `${SUBSCRIPTIONS} WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`, [afterId, count]);
}
