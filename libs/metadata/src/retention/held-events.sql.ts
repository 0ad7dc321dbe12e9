import type { CandidateQuery } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';

export function headsToLookAt(now: Date): CandidateQuery {
  const sql = 'SELECT workspace_id, workspace_id AS id FROM metadata.ledger_heads WHERE look_at_held_at <= $1';
  return { sql, parameters: [now] };
}

/** Locks the head and sets the next look. Answers with nothing if no look is due any more. */
export function takeLook(tx: EntityManager, now: Date, next: Date): Promise<{ ownDays: number | null } | undefined> {
  return firstRow(
    tx,
    `UPDATE metadata.ledger_heads SET look_at_held_at = $2 WHERE look_at_held_at <= $1
     RETURNING retention_days AS "ownDays"`,
    [now, next],
  );
}

export async function stopLooking(tx: EntityManager): Promise<void> {
  await rows(tx, 'UPDATE metadata.ledger_heads SET look_at_held_at = NULL');
}

/** The endpoints with an outbox entry for an event below `bound`. */
export async function listHolders(tx: EntityManager, bound: string): Promise<string[]> {
  const holders = await rows<{ id: string }>(
    tx,
    `SELECT id FROM metadata.endpoints, LATERAL (
       SELECT FROM metadata.outbox WHERE endpoint_id = endpoints.id AND event_id < $1 LIMIT 1) AS entry
     ORDER BY id`,
    [bound],
  );
  return holders.map(({ id }) => id);
}
