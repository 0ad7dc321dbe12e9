import type { EntityManager } from 'typeorm';
import { firstRow, newId, rows } from '#foundation';
import { itemsOf } from '../checkouts/checkouts.sql.js';
import { ORDER_CHANGES, type OrderState } from '../state-changes.js';
import type { Order, OrderQuery } from './order.js';

const ORDERS = `
  SELECT o.id, checkout_id AS "checkoutId", payment_id AS "paymentId", o.state, customer_ref AS "customerRef",
    ${itemsOf('c.id')} AS items, total::float8, currency, o.created_at AS "createdAt"
  FROM orders.orders o JOIN orders.checkouts c ON c.id = checkout_id`;

/** One order for each of these checkouts, from its accepted payment. */
export async function insertOrders(tx: EntityManager, checkoutIds: string[], now: Date): Promise<void> {
  await rows(
    tx,
    `INSERT INTO orders.orders (id, checkout_id, payment_id, state, created_at)
     SELECT made.id, made.checkout_id,
       (SELECT p.id FROM orders.payments p WHERE p.checkout_id = made.checkout_id AND state = 'accepted'), $3, $4
     FROM unnest($1::uuid[], $2::uuid[]) AS made (id, checkout_id)`,
    [checkoutIds.map(() => newId(now)), checkoutIds, ORDER_CHANGES.place.to, now],
  );
}

export async function saveOrderState(tx: EntityManager, id: string, state: OrderState): Promise<void> {
  await rows(tx, 'UPDATE orders.orders SET state = $2 WHERE id = $1', [id, state]);
}

export function ordersOf(tx: EntityManager, column: 'checkout_id' | 'payment_id', ids: string[]): Promise<Order[]> {
  return rows(tx, `${ORDERS} WHERE o.${column} = ANY ($1) ORDER BY customer_ref, o.id`, [ids]);
}

export function readOrder(tx: EntityManager, id: string): Promise<Order | undefined> {
  return firstRow(tx, `${ORDERS} WHERE o.id = $1`, [id]);
}

export function listOrders(
  tx: EntityManager,
  query: OrderQuery,
  afterId: string | null,
  count: number,
): Promise<Order[]> {
  return rows(
    tx,
    `${ORDERS} WHERE ($1::uuid IS NULL OR checkout_id = $1) AND ($2::uuid IS NULL OR o.id > $2) ORDER BY o.id LIMIT $3`,
    [query.checkoutId ?? null, afterId, count],
  );
}
