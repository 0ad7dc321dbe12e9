import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';
import { subscribedBy } from '../endpoints/endpoints.sql.js';
import type { Place } from './cursor.js';
import type { LedgerEvent, NewEvent } from './event.js';

/** The lock on endpoints passes over one that is being removed, where its foreign key would fail the append. */
export async function insertEvents(tx: EntityManager, events: (NewEvent & { id: string })[], now: Date): Promise<void> {
  await rows(
    tx,
    `WITH appended AS (
       INSERT INTO metadata.events (id, type, data, occurred_at)
       SELECT id, type, coalesce(data, '{}'), $2 FROM jsonb_to_recordset($1) AS given (id uuid, type text, data jsonb)
       RETURNING id, type),
     endpoint AS MATERIALIZED (SELECT id, event_types FROM metadata.endpoints ORDER BY id FOR KEY SHARE)
     INSERT INTO metadata.outbox (event_id, endpoint_id, created_at)
     SELECT appended.id, endpoint.id, $2 FROM appended JOIN endpoint ON ${subscribedBy('endpoint.event_types')}`,
    [JSON.stringify(events), now],
  );
}

export interface Head extends Place {
  hasUnpositioned: boolean;
}

export function readHead(tx: EntityManager): Promise<Head> {
  return onlyRow(
    tx,
    `SELECT tickwork.current_workspace() AS "workspaceId",
       coalesce(max(last_position), 0)::float8 AS position, coalesce(max(removals), 0) AS removals,
       (SELECT min(append_order) FROM metadata.events WHERE position IS NULL) IS NOT NULL AS "hasUnpositioned"
     FROM metadata.ledger_heads`,
  );
}

/** A statement of its own, so that the next one sees what the lock's last holder did. */
export async function lockHead(tx: EntityManager): Promise<void> {
  await rows(
    tx,
    `INSERT INTO metadata.ledger_heads AS head DEFAULT VALUES
     ON CONFLICT (workspace_id) DO UPDATE SET removals = head.removals WHERE false`,
  );
}

/**
 * Needs the head's lock. Only committed events can be seen. `width_bucket` finds each one's rank, as a join would be
 * planned as a quadratic loop for a workspace whose burst the statistics have not seen yet.
 */
export async function givePositions(tx: EntityManager, limit: number): Promise<void> {
  await rows(
    tx,
    `WITH waiting AS MATERIALIZED (
       SELECT array_agg(append_order ORDER BY append_order) AS ranked, min(append_order) AS first, max(append_order) AS last
       FROM (SELECT append_order FROM metadata.events WHERE position IS NULL ORDER BY append_order LIMIT $1) oldest),
     positioned AS (
       UPDATE metadata.events
       SET position = (SELECT last_position FROM metadata.ledger_heads) + width_bucket(append_order, (SELECT ranked FROM waiting))
       WHERE position IS NULL AND append_order BETWEEN (SELECT first FROM waiting) AND (SELECT last FROM waiting)
       RETURNING position)
     UPDATE metadata.ledger_heads SET last_position = greatest(last_position, (SELECT max(position) FROM positioned))`,
    [limit],
  );
}

export function readEvents(
  tx: EntityManager,
  range: { after: number; through: number; type?: string; limit: number },
): Promise<(LedgerEvent & { position: number })[]> {
  return rows(
    tx,
    `SELECT id, type, data, occurred_at AS "occurredAt", position::float8 FROM metadata.events
     WHERE position > $1 AND position <= $2 AND ($3::text IS NULL OR type = $3)
     ORDER BY events.position LIMIT $4`,
    [range.after, range.through, range.type ?? null, range.limit],
  );
}

/** The latest removal since the reader's that took an event which it had not read. */
export async function overtakingRemoval(tx: EntityManager, { position, removals }: Place): Promise<number | null> {
  const sql = 'SELECT max(number) AS number FROM metadata.removals WHERE number > $1 AND highest_position > $2';
  return (await onlyRow<{ number: number | null }>(tx, sql, [removals, position])).number;
}
