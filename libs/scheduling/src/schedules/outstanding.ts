import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { Owner } from '../handlers/handler.js';

export type OutstandingKind = 'undispatched' | 'paused' | 'queued' | 'running' | 'failed';

export interface OutstandingItem {
  kind: OutstandingKind;
  handler: string;
  owner: Owner;
  scheduleId: string;
  /** Null for a schedule whose occurrences from `dueAt` on have no run yet. */
  runId: string | null;
  dueAt: Date;
}

export interface Outstanding {
  total: number;
  counts: Record<OutstandingKind, number>;
  /** The oldest hundred of each kind. */
  items: OutstandingItem[];
}

/** One statement, so that work moving from schedule to run meanwhile cannot slip between two looks. */
export async function findOutstanding(
  tx: EntityManager,
  before: Date,
  handlerNames: string[] | null,
  owner: Owner | undefined,
): Promise<Outstanding> {
  const found = await rows<OutstandingItem & { count: number }>(
    tx,
    `WITH work AS (
       SELECT CASE WHEN paused_at IS NULL THEN 'undispatched' ELSE 'paused' END AS kind, handler, owner_type, owner_id,
         id AS schedule_id, NULL::uuid AS run_id,
         least(next_run_at, to_timestamp((superseded -> 0 ->> 'next')::numeric / 1000)) AS due_at
       FROM tickwork.schedules
       UNION ALL
       SELECT CASE WHEN stage IN ('running', 'failed') THEN stage::text
           WHEN stage = 'parked' AND NOT forced
             AND (SELECT paused_at FROM tickwork.schedules WHERE id = schedule_id) IS NOT NULL THEN 'paused'
           ELSE 'queued' END,
         handler, owner_type, owner_id, schedule_id, id, due_at
       FROM tickwork.runs WHERE closed_at IS NULL
     ), ranked AS (
       SELECT *, row_number() OVER (PARTITION BY kind ORDER BY due_at) AS rank, count(*) OVER (PARTITION BY kind) AS count
       FROM work
       WHERE due_at < $1 AND ($2::text[] IS NULL OR handler = ANY ($2)) AND ($3::text IS NULL OR (owner_type = $3 AND owner_id = $4))
     )
     SELECT kind, handler, json_build_object('type', owner_type, 'id', owner_id) AS owner, schedule_id AS "scheduleId",
       run_id AS "runId", due_at AS "dueAt", count::integer
     FROM ranked WHERE rank <= 100 ORDER BY due_at`,
    [before, handlerNames, owner?.type, owner?.id],
  );
  const counts = { undispatched: 0, paused: 0, queued: 0, running: 0, failed: 0 };
  const items = found.map(({ count, ...item }) => {
    counts[item.kind] = count;
    return item;
  });
  return { total: Object.values(counts).reduce((sum, count) => sum + count), counts, items };
}
