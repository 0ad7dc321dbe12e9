import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import { DUE } from '../sweep/due.sql.js';
import type { StateChange } from '../state-changes.js';
import type { Checkout } from './checkout.js';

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
  SELECT ${SUMMARY}, state, payment, ${itemsOf('id')} AS items, expires_at AS "expiresAt", created_at AS "createdAt"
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

/** Locks the checkouts of these payments. */
export async function lockCheckoutsOf(tx: EntityManager, paymentIds: string[]): Promise<void> {
  await rows(
    tx,
    `SELECT FROM orders.checkouts WHERE id = ANY (ARRAY(SELECT checkout_id FROM orders.payments WHERE id = ANY ($1)))
     ORDER BY id FOR NO KEY UPDATE`,
    [paymentIds],
  );
}

/** Once a payment is accepted, nothing takes its place. */
export async function notePayment(tx: EntityManager, id: string, payment: Checkout['payment']): Promise<void> {
  await rows(tx, `UPDATE orders.checkouts SET payment = $2 WHERE id = $1 AND payment <> 'accepted'`, [id, payment]);
}

/** Which checkouts each ending may take, beside their state. `$4` is now. */
const MAY_END = {
  complete: DUE.paidCheckouts.when(),
  expire: DUE.abandonedCheckouts.when('$4'),
  cancel: `payment <> 'accepted'`,
};

/** Passes over one that another transaction has locked. */
export function endCheckouts(
  tx: EntityManager,
  ids: string[],
  ending: keyof typeof MAY_END,
  { from, to }: StateChange,
  now: Date,
): Promise<CheckoutSummary[]> {
  return rows(
    tx,
    `UPDATE orders.checkouts SET state = $3, closed_at = $4
     WHERE id = ANY (ARRAY(
       SELECT id FROM orders.checkouts WHERE id = ANY ($1) AND state = ANY ($2) AND ${MAY_END[ending]}
       FOR NO KEY UPDATE SKIP LOCKED))
     RETURNING ${SUMMARY}`,
    [ids, from, to, now],
  );
}
