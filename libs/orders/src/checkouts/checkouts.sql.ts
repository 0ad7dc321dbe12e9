import type { CandidateQuery } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Checkout, Ending } from './checkout.js';

export type CheckoutSummary = Pick<Checkout, 'id' | 'customerRef' | 'total' | 'currency'>;

const SUMMARY = 'id, customer_ref AS "customerRef", total::float8, currency';

/** The items of the checkout whose id is the SQL expression `checkoutId`, as JSON. */
export function itemsOf(checkoutId: string): string {
  return `(
    SELECT json_agg(json_build_object(
      'productId', product_id, 'quantity', quantity, 'unitAmount', unit_amount, 'entitlement', entitlement) ORDER BY line)
    FROM orders.checkout_items WHERE checkout_id = ${checkoutId})`;
}

const CHECKOUTS = `
  SELECT ${SUMMARY}, state, ${itemsOf('id')} AS items, expires_at AS "expiresAt", created_at AS "createdAt"
  FROM orders.checkouts`;

export async function insertCheckout(tx: EntityManager, checkout: Checkout): Promise<void> {
  const { id, customerRef, currency, total, expiresAt, createdAt, items } = checkout;
  await rows(
    tx,
    `WITH checkout AS (
       INSERT INTO orders.checkouts (id, customer_ref, state, currency, total, expires_at, created_at)
       VALUES ($1, $2, 'open', $3, $4, $5, $6))
     INSERT INTO orders.checkout_items (checkout_id, line, product_id, quantity, unit_amount, entitlement, reserves_stock)
     SELECT $1, line, "productId", quantity, "unitAmount", entitlement,
       (SELECT stock IS NOT NULL FROM orders.products WHERE id = "productId")
     FROM jsonb_to_recordset($7) AS item (line smallint, "productId" uuid, quantity integer, "unitAmount" bigint, entitlement jsonb)`,
    [
      id,
      customerRef,
      currency,
      total,
      expiresAt,
      createdAt,
      JSON.stringify(items.map((item, line) => ({ line, ...item }))),
    ],
  );
}

export function readCheckout(
  tx: EntityManager,
  id: string,
  { lock }: { lock: boolean },
): Promise<Checkout | undefined> {
  return firstRow(tx, `${CHECKOUTS} WHERE id = $1 ${lock ? 'FOR NO KEY UPDATE' : ''}`, [id]);
}

export function listCheckouts(tx: EntityManager, afterId: string | null, count: number): Promise<Checkout[]> {
  return rows(tx, `${CHECKOUTS} WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`, [afterId, count]);
}

export function abandonedCheckouts(now: Date): CandidateQuery {
  return {
    sql: `SELECT workspace_id, id FROM orders.checkouts WHERE state = 'open' AND expires_at <= $1`,
    parameters: [now],
  };
}

/** Passes over one that a payment has locked. */
export async function lockAbandoned(tx: EntityManager, ids: string[], now: Date): Promise<string[]> {
  const locked = await rows<{ id: string }>(
    tx,
    `SELECT id FROM orders.checkouts WHERE id = ANY ($1) AND state = 'open' AND expires_at <= $2
     FOR NO KEY UPDATE SKIP LOCKED`,
    [ids, now],
  );
  return locked.map(({ id }) => id);
}

export function endCheckouts(tx: EntityManager, ids: string[], ending: Ending, now: Date): Promise<CheckoutSummary[]> {
  return rows(
    tx,
    `UPDATE orders.checkouts SET state = $2, closed_at = $3 WHERE id = ANY ($1) AND state = 'open' RETURNING ${SUMMARY}`,
    [ids, ending, now],
  );
}
