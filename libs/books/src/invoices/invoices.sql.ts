import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Invoice, InvoiceQuery } from './invoice.js';

const INVOICES = `
  SELECT id, subscription_id AS "subscriptionId", number, state,
    to_json(period_start) AS "periodStart", to_json(period_end) AS "periodEnd",
    json_build_object('ref', customer_ref, 'name', customer_name) AS customer,
    lines, total::float8, currency, created_at AS "createdAt"
  FROM books.invoices`;

export function readInvoice(tx: EntityManager, id: string): Promise<Invoice | undefined> {
  return firstRow(tx, `${INVOICES} WHERE id = $1`, [id]);
}

export function listInvoices(
  tx: EntityManager,
  query: InvoiceQuery,
  afterId: string | null,
  count: number,
): Promise<Invoice[]> {
  return rows(
    tx,
    `${INVOICES} WHERE ($1::uuid IS NULL OR subscription_id = $1) AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT $3`,
    [query.subscriptionId ?? null, afterId, count],
  );
}
