import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';
import type { Agreement } from '../billing/agreement.js';
import { lockEach } from '../billing/lock-each.sql.js';

const AGREEMENTS = `
  SELECT id, ref, json_build_object('ref', customer_ref, 'name', customer_name) AS customer, currency, start,
    trial_days AS "trialDays", timing, billing, auto_issue AS "autoIssue", payment_terms_days AS "paymentTermsDays",
    reminders, plan, to_json(billed_through) AS "billedThrough", to_json(billed_from) AS "billedFrom", correction,
    closed, schedule_id AS "scheduleId", created_at AS "createdAt"
  FROM books.subscriptions`;

/** Answers with the ids that it stored, which leave out those whose `ref` is taken. */
export async function insertAgreements(tx: EntityManager, agreements: Agreement[]): Promise<Set<string>> {
  const stored = await rows<{ id: string }>(
    tx,
    `INSERT INTO books.subscriptions (id, ref, customer_ref, customer_name, currency, start, trial_days, timing, billing,
       auto_issue, payment_terms_days, reminders, plan, billed_through, schedule_id, created_at)
     SELECT id, ref, customer ->> 'ref', customer ->> 'name', currency, start, "trialDays", timing, billing,
       "autoIssue", "paymentTermsDays", reminders, plan, "billedThrough", "scheduleId", "createdAt"
     FROM jsonb_to_recordset($1) AS given (id uuid, ref text, customer jsonb, currency text, start text, "trialDays" int,
       timing jsonb, billing text, "autoIssue" boolean, "paymentTermsDays" int, reminders jsonb, plan jsonb,
       "billedThrough" date, "scheduleId" uuid, "createdAt" timestamptz)
     ON CONFLICT (workspace_id, ref) WHERE ref IS NOT NULL DO NOTHING RETURNING id`,
    [JSON.stringify(agreements)],
  );
  return new Set(stored.map(({ id }) => id));
}

export function readAgreement(tx: EntityManager, id: string): Promise<Agreement | undefined> {
  return firstRow(tx, `${AGREEMENTS} WHERE id = $1`, [id]);
}

export function lockAgreements(tx: EntityManager, ids: string[]): Promise<Agreement[]> {
  return rows(tx, lockEach(AGREEMENTS), [ids]);
}

export function agreementsByRef(tx: EntityManager, refs: string[]): Promise<Agreement[]> {
  return rows(tx, `${AGREEMENTS} WHERE ref = ANY ($1)`, [refs]);
}

export function listAgreements(
  tx: EntityManager,
  ref: string | null,
  afterId: string | null,
  count: number,
): Promise<Agreement[]> {
  return rows(
    tx,
    `${AGREEMENTS} WHERE ($1::text IS NULL OR ref = $1) AND ($2::uuid IS NULL OR id > $2) ORDER BY id LIMIT $3`,
    [ref, afterId, count],
  );
}

export async function storePlan(tx: EntityManager, { id, plan, correction }: Agreement): Promise<void> {
  await rows(tx, 'UPDATE books.subscriptions SET plan = $2, correction = $3 WHERE id = $1', [id, plan, correction]);
}

export async function storeProgress(tx: EntityManager, agreements: Agreement[]): Promise<void> {
  await rows(
    tx,
    `UPDATE books.subscriptions s
     SET billed_through = given.through, billed_from = given.since, correction = given.correction, closed = given.closed
     FROM unnest($1::uuid[], $2::date[], $3::date[], $4::jsonb[], $5::boolean[]) AS given (id, through, since, correction, closed)
     WHERE s.id = given.id AND s.id = ANY (ARRAY(SELECT unnest($1))) -- hides the count, which would favour a scan`,
    (['id', 'billedThrough', 'billedFrom', 'correction', 'closed'] as const).map((field) =>
      agreements.map((agreement) => agreement[field]),
    ),
  );
}

export async function stopCorrecting(tx: EntityManager, id: string, periodStart: string): Promise<void> {
  await rows(
    tx,
    'UPDATE books.subscriptions SET billed_from = NULL, correction = NULL WHERE id = $1 AND billed_from = $2',
    [id, periodStart],
  );
}
