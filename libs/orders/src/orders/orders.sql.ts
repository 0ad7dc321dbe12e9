import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import { itemsOf } from '../checkouts/checkouts.sql.js';
import type { Order, OrderQuery } from './order.js';

const ORDERS = `
  SELECT o.id, checkout_id AS "checkoutId", payment_id AS "paymentId", o.state, customer_ref AS "customerRef",
    ${itemsOf('c.id')} AS items, total::float8, currency, o.created_at AS "createdAt"
  FROM orders.orders o JOIN orders.checkouts c ON c.id = checkout_id`;

export async function insertOrder(
  tx: EntityManager,
  { id, checkoutId, paymentId, state, createdAt }: Order,
): Promise<void> {
  const sql = 'INSERT INTO orders.orders (id, checkout_id, payment_id, state, created_at) VALUES ($1, $2, $3, $4, $5)';
  await rows(tx, sql, [id, checkoutId, paymentId, state, createdAt]);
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
