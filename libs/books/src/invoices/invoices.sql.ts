import type { EntityManager } from 'typeorm';
import { firstRow, onlyRow, rows } from '#foundation';
import { lockEach } from '../billing/lock-each.sql.js';
import type { Invoice, InvoiceQuery } from './invoice.js';

const INVOICES = `
  SELECT id, subscription_id AS "subscriptionId", number, state,
    to_json(period_start) AS "periodStart", to_json(period_end) AS "periodEnd",
    to_json(issued_on) AS "issuedOn", to_json(due_on) AS "dueOn", entry_id AS "entryId",
    json_build_object('ref', customer_ref, 'name', customer_name) AS customer,
    lines, tax::float8, total::float8, paid::float8, credited::float8,
    (CASE WHEN state = 'issued' THEN total - paid - credited ELSE 0 END)::float8 AS balance,
    currency, created_at AS "createdAt"
  FROM books.invoices`;

export function readInvoice(tx: EntityManager, id: string): Promise<Invoice | undefined> {
  return firstRow(tx, `${INVOICES} WHERE id = $1`, [id]);
}

export function lockInvoices(tx: EntityManager, ids: string[]): Promise<Invoice[]> {
  return rows(tx, lockEach(INVOICES), [ids]);
}

export function listInvoices(
  tx: EntityManager,
  query: InvoiceQuery,
  afterId: string | null,
  count: number,
): Promise<Invoice[]> {
  return rows(
    tx,
    `${INVOICES} WHERE ($1::uuid IS NULL OR subscription_id = $1) AND ($2::text IS NULL OR state = $2)
       AND ($3::uuid IS NULL OR id > $3) ORDER BY id LIMIT $4`,
    [query.subscriptionId, query.state, afterId, count],
  );
}

export async function insertInvoices(tx: EntityManager, invoices: Invoice[], now: Date): Promise<void> {
  const fields = [
    'id',
    'subscriptionId',
    'number',
    'state',
    'periodStart',
    'periodEnd',
    'issuedOn',
    'dueOn',
    'entryId',
    'currency',
    'tax',
    'total',
  ] as const;
  await rows(
    tx,
    `INSERT INTO books.invoices (id, subscription_id, number, state, period_start, period_end, issued_on, due_on, entry_id,
       currency, tax, total, customer_ref, customer_name, lines, created_at)
     SELECT *, $16 FROM ROWS FROM (unnest($1::uuid[], $2::uuid[], $3::int[], $4::text[], $5::date[], $6::date[], $7::date[],
       $8::date[], $9::uuid[], $10::text[], $11::bigint[], $12::bigint[], $13::text[], $14::text[]), json_array_elements($15))`,
    [
      ...fields.map((field) => invoices.map((invoice) => invoice[field])),
      ...(['ref', 'name'] as const).map((field) => invoices.map(({ customer }) => customer[field])),
      JSON.stringify(invoices.map(({ lines }) => lines)),
      now,
    ],
  );
}

export async function storeInvoice(tx: EntityManager, invoice: Invoice): Promise<void> {
  const { id, number, state, issuedOn, dueOn, entryId, paid, credited } = invoice;
  await rows(
    tx,
    `UPDATE books.invoices SET number = $2, state = $3, issued_on = $4, due_on = $5, entry_id = $6, paid = $7, credited = $8
     WHERE id = $1`,
    [id, number, state, issuedOn, dueOn, entryId, paid, credited],
  );
}

/** Answers with the first of them. The counter stays locked until the commit, so take numbers late. */
export async function takeNumbers(
  tx: EntityManager,
  series: 'invoice' | 'credit-note',
  count: number,
): Promise<number> {
  const { last } = await onlyRow<{ last: number }>(
    tx,
    `INSERT INTO books.counters AS counter (series, last) VALUES ($1, $2)
     ON CONFLICT (workspace_id, series) DO UPDATE SET last = counter.last + $2 RETURNING last`,
    [series, count],
  );
  return last - count + 1;
}
