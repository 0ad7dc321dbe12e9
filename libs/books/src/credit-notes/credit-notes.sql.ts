import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { ByInvoice } from '../invoices/invoice.js';
import type { CreditNote } from './credit-note.js';

export async function insertCreditNote(tx: EntityManager, note: CreditNote): Promise<void> {
  const { id, invoiceId, number, reason, date, amount, tax, currency, createdAt } = note;
  await rows(
    tx,
    `INSERT INTO books.credit_notes (id, invoice_id, number, reason, date, amount, tax, currency, created_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
    [id, invoiceId, number, reason, date, amount, tax, currency, createdAt],
  );
}

export function listCreditNotes(
  tx: EntityManager,
  { invoiceId }: ByInvoice,
  afterId: string | null,
  count: number,
): Promise<CreditNote[]> {
  return rows(
    tx,
    `SELECT id, invoice_id AS "invoiceId", number, reason, to_json(date) AS date, amount::float8, tax::float8, currency,
       created_at AS "createdAt"
     FROM books.credit_notes WHERE ($1::uuid IS NULL OR invoice_id = $1) AND ($2::uuid IS NULL OR id > $2)
     ORDER BY id LIMIT $3`,
    [invoiceId, afterId, count],
  );
}
