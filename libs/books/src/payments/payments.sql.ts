import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { ByInvoice } from '../invoices/invoice.js';
import type { InvoicePayment } from './payment.js';

const PAYMENTS = `
  SELECT id, invoice_id AS "invoiceId", kind, reference, to_json(date) AS date, amount::float8, currency,
    created_at AS "createdAt"
  FROM books.payments`;

export async function insertPayment(tx: EntityManager, payment: InvoicePayment): Promise<void> {
  const { id, invoiceId, kind, reference, date, amount, currency, createdAt } = payment;
  await rows(
    tx,
    `INSERT INTO books.payments (id, invoice_id, kind, reference, date, amount, currency, created_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
    [id, invoiceId, kind, reference, date, amount, currency, createdAt],
  );
}

export function findPayment(
  tx: EntityManager,
  invoiceId: string,
  kind: string,
  reference: string,
): Promise<InvoicePayment | undefined> {
  return firstRow(tx, `${PAYMENTS} WHERE invoice_id = $1 AND kind = $2 AND reference = $3`, [
    invoiceId,
    kind,
    reference,
  ]);
}

export function listPayments(
  tx: EntityManager,
  { invoiceId }: ByInvoice,
  afterId: string | null,
  count: number,
): Promise<InvoicePayment[]> {
  return rows(
    tx,
    `${PAYMENTS} WHERE ($1::uuid IS NULL OR invoice_id = $1) AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT $3`,
    [invoiceId, afterId, count],
  );
}
