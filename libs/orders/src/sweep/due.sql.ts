import type { CandidateQuery } from 'tickwork/scheduling';

interface Due {
  table: string;
  id?: string;
  /** The condition, given the SQL for now. */
  when: (now: string) => string;
}

/** What the sweep looks for. Each row has a partial index, and its write checks the condition again. */
export const DUE = {
  unsettledPayments: { table: 'payments', when: (now) => `state = 'pending' AND ask_at <= ${now}` },
  paidCheckouts: { table: 'checkouts', when: () => `state = 'open' AND payment = 'accepted'` },
  unfulfilledOrders: { table: 'orders', id: 'payment_id', when: () => `state = 'paid'` },
  unmadeRefunds: { table: 'payments', when: (now) => `state = 'refund_owed' AND ask_at <= ${now}` },
  abandonedCheckouts: {
    table: 'checkouts',
    when: (now) => `state = 'open' AND payment = 'none' AND expires_at <= ${now}`,
  },
  expiringEntitlements: {
    table: 'entitlements',
    when: (now) =>
      `state = 'active' AND announced_for IS DISTINCT FROM expires_at
       AND expires_at > ${now} AND expires_at <= ${now}::timestamptz + interval '168 hours'`,
  },
  lapsedEntitlements: { table: 'entitlements', when: (now) => `state = 'active' AND expires_at <= ${now}` },
} satisfies Record<string, Due>;

export function candidates(due: Due[], now: Date): CandidateQuery {
  const sql = due
    .map(({ table, id = 'id', when }) => `SELECT workspace_id, ${id} AS id FROM orders.${table} WHERE ${when('$1')}`)
    .join(' UNION ALL ');
  return { sql, parameters: sql.includes('$1') ? [now] : [] };
}
