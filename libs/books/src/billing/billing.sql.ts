import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { BillingTiming, Period } from './periods.js';

export interface Billable {
  id: string;
  timing: BillingTiming;
  billedThrough: string;
}

export interface InvoiceToPrepare extends Period {
  id: string;
  subscriptionId: string;
}

export interface PreparedInvoice {
  invoiceId: string;
  subscriptionId: string;
  customerRef: string;
  periodStart: string;
  periodEnd: string;
  total: number;
  currency: string;
}

export function lockBillables(tx: EntityManager, ids: string[]): Promise<Billable[]> {
  return rows(
    tx,
    `SELECT id, timing, to_json(billed_through) AS "billedThrough" FROM books.subscriptions
     WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE`,
    [ids],
  );
}

/** Prepares drafts on the terms that held when each period began, and moves the billed-through dates past them. */
export function prepareInvoices(
  tx: EntityManager,
  invoices: InvoiceToPrepare[],
  now: Date,
): Promise<PreparedInvoice[]> {
  return rows(
    tx,
    `WITH period AS (
       SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::date[], $4::date[]) AS given (id, subscription_id, starts, ends)),
     billed AS (
       UPDATE books.subscriptions SET billed_through = through
       FROM (SELECT subscription_id, max(ends) AS through FROM period GROUP BY subscription_id) latest
       WHERE id = subscription_id AND id = ANY ($2)
       RETURNING id, customer_ref, customer_name, currency),
     prepared AS (
       INSERT INTO books.invoices
         (id, subscription_id, state, period_start, period_end, customer_ref, customer_name, currency, lines, total, created_at)
       SELECT period.id, billed.id, 'draft', starts, ends, customer_ref, customer_name, currency, lines, total, $5
       FROM period JOIN billed ON billed.id = period.subscription_id
       LEFT JOIN LATERAL (
         SELECT lines, total FROM books.subscription_terms
         WHERE subscription_id = billed.id AND effective_from <= starts ORDER BY effective_from DESC LIMIT 1) terms ON true
       RETURNING id, subscription_id, customer_ref, period_start, period_end, total, currency)
     SELECT id AS "invoiceId", subscription_id AS "subscriptionId", customer_ref AS "customerRef",
       to_json(period_start) AS "periodStart", to_json(period_end) AS "periodEnd", total::float8, currency
     FROM prepared ORDER BY id`,
    [
      ...(['id', 'subscriptionId', 'start', 'end'] as const).map((field) => invoices.map((invoice) => invoice[field])),
      now,
    ],
  );
}
