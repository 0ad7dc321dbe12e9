import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Session, SessionRequest } from '../providers/payment-provider.js';
import type { PaymentState } from '../state-changes.js';
import type { Payment, PaymentQuery } from './payment.js';

/** A payment with what only this library sees. */
export interface StoredPayment extends Payment {
  /** What a repeat of `createSession` could not work out again. */
  sessionRequest: Pick<SessionRequest, 'items' | 'successUrl' | 'cancelUrl'> | null;
  sessionId: string | null;
  askAt: Date | null;
  failingSince: Date | null;
  changedAt: Date;
  /** Null if its checkout can take no money. */
  payableUntil: Date | null;
  /** How the session ended, if that is in the inbox. */
  notified: Session | null;
}

const COLUMNS = `id, checkout_id AS "checkoutId", provider, reference, amount::float8, currency, state,
  CASE WHEN state = 'pending' THEN url END AS url,
  (SELECT id FROM orders.orders WHERE payment_id = payments.id) AS "orderId", created_at AS "createdAt"`;

const STORED = `
  SELECT ${COLUMNS}, session_request AS "sessionRequest", session_id AS "sessionId", ask_at AS "askAt",
    failing_since AS "failingSince", coalesce(changed_at, created_at) AS "changedAt",
    (SELECT CASE WHEN c.state = 'open' AND c.payment <> 'accepted' THEN expires_at END
     FROM orders.checkouts c WHERE c.id = checkout_id) AS "payableUntil",
    (SELECT session FROM orders.provider_inbox i
     WHERE i.provider = payments.provider AND i.session_id = payments.session_id) AS notified
  FROM orders.payments`;

export async function insertPayment(tx: EntityManager, payment: StoredPayment): Promise<void> {
  const { id, checkoutId, provider, state, amount, currency, sessionRequest, askAt, createdAt } = payment;
  await rows(
    tx,
    `INSERT INTO orders.payments (id, checkout_id, provider, state, amount, currency, session_request, ask_at, created_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    [id, checkoutId, provider, state, amount, currency, sessionRequest, askAt, createdAt],
  );
}

export async function savePayment(tx: EntityManager, payment: StoredPayment): Promise<void> {
  const { id, state, reference, amount, currency, askAt, changedAt } = payment;
  await rows(
    tx,
    `UPDATE orders.payments
     SET state = $2, reference = $3, amount = $4, currency = $5, ask_at = $6, changed_at = $7, failing_since = NULL WHERE id = $1`,
    [id, state, reference, amount, currency, askAt, changedAt],
  );
}

/** The first session that is stored stays. */
export async function storeSession(tx: EntityManager, id: string, session: { id: string; url: string }): Promise<void> {
  const sql = 'UPDATE orders.payments SET session_id = $2, url = $3 WHERE id = $1 AND session_id IS NULL';
  await rows(tx, sql, [id, session.id, session.url]);
}

export async function askAgainAt(
  tx: EntityManager,
  id: string,
  at: Date | null,
  failingSince: Date | null,
): Promise<void> {
  await rows(tx, 'UPDATE orders.payments SET ask_at = $2, failing_since = $3 WHERE id = $1', [id, at, failingSince]);
}

export async function askAboutPendingNow(tx: EntityManager, checkoutId: string, now: Date): Promise<void> {
  await rows(tx, `UPDATE orders.payments SET ask_at = $2 WHERE checkout_id = $1 AND state = 'pending'`, [
    checkoutId,
    now,
  ]);
}

/** Puts off the payments that are due with a provider. They keep their order, so that each comes to be asked. */
export async function postponeProvider(
  tx: EntityManager,
  provider: string,
  state: PaymentState,
  now: Date,
  until: Date,
): Promise<void> {
  await rows(
    tx,
    `WITH due AS (
       SELECT id, ask_at FROM orders.payments WHERE provider = $1 AND state = $2 AND ask_at <= $3
       ORDER BY ask_at LIMIT 10000 FOR NO KEY UPDATE SKIP LOCKED),
     queue AS (SELECT id AS queued_id, row_number() OVER (ORDER BY ask_at DESC) AS place FROM due)
     UPDATE orders.payments SET ask_at = $4::timestamptz - place * interval '1 microsecond' FROM queue WHERE id = queued_id`,
    [provider, state, now, until],
  );
}

export function readStoredPayments(tx: EntityManager, ids: string[]): Promise<StoredPayment[]> {
  return rows(tx, `${STORED} WHERE id = ANY ($1) ORDER BY id`, [ids]);
}

export function pendingPaymentOf(tx: EntityManager, checkoutId: string): Promise<StoredPayment | undefined> {
  return firstRow(tx, `${STORED} WHERE checkout_id = $1 AND state = 'pending'`, [checkoutId]);
}

export async function paymentOfSession(
  tx: EntityManager,
  provider: string,
  sessionId: string,
): Promise<string | undefined> {
  const sql = 'SELECT id FROM orders.payments WHERE provider = $1 AND session_id = $2';
  return (await firstRow<{ id: string }>(tx, sql, [provider, sessionId]))?.id;
}

export function findManualPayment(
  tx: EntityManager,
  checkoutId: string,
  reference: string,
): Promise<Payment | undefined> {
  const sql = `SELECT ${COLUMNS} FROM orders.payments WHERE checkout_id = $1 AND provider = 'manual' AND reference = $2`;
  return firstRow(tx, sql, [checkoutId, reference]);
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
