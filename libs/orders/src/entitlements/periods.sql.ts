import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';

export interface Period {
  entitlementId: string;
  startsAt: Date;
  endsAt: Date;
}

export async function insertPeriods(tx: EntityManager, orderId: string, periods: Period[]): Promise<void> {
  await rows(
    tx,
    `INSERT INTO orders.entitlement_periods (order_id, entitlement_id, starts_at, ends_at)
     SELECT $1, * FROM jsonb_to_recordset($2) AS period ("entitlementId" uuid, "startsAt" timestamptz, "endsAt" timestamptz)`,
    [orderId, JSON.stringify(periods)],
  );
}

/** Moves the later periods up to close the gap. Answers with how many milliseconds of this one were still to come. */
export async function removePeriod(
  tx: EntityManager,
  entitlementId: string,
  orderId: string,
  now: Date,
): Promise<number> {
  const removed = await firstRow<{ unused: number }>(
    tx,
    `WITH removed AS (
       DELETE FROM orders.entitlement_periods WHERE entitlement_id = $1 AND order_id = $2
       RETURNING ends_at AS gap_end, greatest(0, extract(epoch FROM ends_at - greatest(starts_at, $3)))::float8 AS seconds),
     moved AS (
       UPDATE orders.entitlement_periods
       SET starts_at = starts_at - make_interval(secs => seconds), ends_at = ends_at - make_interval(secs => seconds)
       FROM removed WHERE entitlement_id = $1 AND order_id <> $2 AND starts_at >= gap_end AND seconds > 0)
     SELECT round(seconds * 1000) AS unused FROM removed`,
    [entitlementId, orderId, now],
  );
  return removed?.unused ?? 0;
}
