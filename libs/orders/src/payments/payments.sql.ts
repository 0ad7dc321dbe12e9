import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Payment, PaymentQuery } from './payment.js';

const COLUMNS = `id, checkout_id AS "checkoutId", reference, amount::float8, currency, state,
  (SELECT id FROM orders.orders WHERE payment_id = payments.id) AS "orderId", created_at AS "createdAt"`;

export async function insertManualPayment(tx: EntityManager, payment: Payment): Promise<void> {
  const { id, checkoutId, reference, state, amount, currency, createdAt } = payment;
  await rows(
    tx,
    `INSERT INTO orders.payments (id, checkout_id, provider, reference, state, amount, currency, created_at)
     VALUES ($1, $2, 'manual', $3, $4, $5, $6, $7)`,
    [id, checkoutId, reference, state, amount, currency, createdAt],
  );
}

export function findManualPayment(
  tx: EntityManager,
  checkoutId: string,
  reference: string,
): Promise<Payment | undefined> {
  const sql = `SELECT ${COLUMNS} FROM orders.payments WHERE checkout_id = $1 AND provider = 'manual' AND reference = $2`;
  return firstRow(tx, sql, [checkoutId, reference]);
}

export function markRefunded(tx: EntityManager, id: string): Promise<Payment | undefined> {
  const sql = `UPDATE orders.payments SET state = 'refunded' WHERE id = $1 AND state = 'refund_owed' RETURNING ${COLUMNS}`;
  return firstRow(tx, sql, [id]);
}

export function readPayment(tx: EntityManager, id: string): Promise<Payment | undefined> {
  return firstRow(tx, `SELECT ${COLUMNS} FROM orders.payments WHERE id = $1`, [id]);
}

export function listPayments(
  tx: EntityManager,
  query: PaymentQuery,
  afterId: string | null,
  count: number,
): Promise<Payment[]> {
  return rows(
    tx,
    `SELECT ${COLUMNS} FROM orders.payments
     WHERE ($1::uuid IS NULL OR checkout_id = $1) AND ($2::text IS NULL OR state = $2) AND ($3::uuid IS NULL OR id > $3)
     ORDER BY id LIMIT $4`,
    [query.checkoutId ?? null, query.state ?? null, afterId, count],
  );
}
