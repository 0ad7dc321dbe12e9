import type { EntityManager } from 'typeorm';
import { DAY, rows } from '#foundation';
import type { ProviderNotification, Session } from './payment-provider.js';

// What is left this long is about a session of the same account that some other system made.
const KEPT_FOR = 30 * DAY;

export function hasEnded({ state }: Session): boolean {
  return state === 'paid' || state === 'expired';
}

/** Keeps one ending for each session, and `paid` wins. Each call also clears out a few that are too old. */
export async function storeNotification(
  tx: EntityManager,
  provider: string,
  { id, session }: ProviderNotification,
  now: Date,
): Promise<void> {
  await rows(
    tx,
    `WITH cleared AS (
       DELETE FROM orders.provider_inbox WHERE (provider, session_id) IN (
         SELECT provider, session_id FROM orders.provider_inbox WHERE received_at < $6 AND session_id <> $2
         LIMIT 10 FOR UPDATE SKIP LOCKED))
     INSERT INTO orders.provider_inbox AS kept (provider, session_id, notification_id, session, received_at)
     VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (workspace_id, provider, session_id) DO UPDATE
       SET notification_id = $3, session = $4, received_at = $5 WHERE kept.session ->> 'state' <> 'paid'`,
    [provider, session.id, id, session, now, new Date(now.getTime() - KEPT_FOR)],
  );
}

/** Removes what is stored about a session, and answers with it. */
export async function takeNotified(tx: EntityManager, provider: string, sessionId: string): Promise<Session[]> {
  const sql = 'DELETE FROM orders.provider_inbox WHERE provider = $1 AND session_id = $2 RETURNING session';
  return (await rows<{ session: Session }>(tx, sql, [provider, sessionId])).map(({ session }) => session);
}
