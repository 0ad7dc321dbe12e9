import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import { NEXT_PAYLOAD } from '../runs/runs.sql.js';
import type { Draft } from './definition.js';
import type { Redefinition } from './redefinition.js';
import type { ScheduleRow } from './schedule.js';

export interface NewSchedule extends Draft {
  id: string;
  next_run_at: Date | null;
  wake_at: Date | null;
}

/** Leaves out those that exist. */
export function insertSchedules(
  tx: EntityManager,
  handler: string,
  schedules: NewSchedule[],
  now: Date,
): Promise<{ id: string; workspace_id: string }[]> {
  return rows(
    tx,
    `INSERT INTO tickwork.schedules (id, workspace_id, owner_type, owner_id, handler, key, timing, payload, policies,
       run_limit, jitter_ms, next_run_at, wake_at, created_at, updated_at)
     SELECT id, coalesce(workspace_id, tickwork.current_workspace()), owner_type, owner_id, $1, key, timing, payload,
       policies, run_limit, jitter_ms, next_run_at, wake_at, $3, $3
     FROM jsonb_to_recordset($2) AS new (id uuid, workspace_id text, owner_type text, owner_id text, key text, timing jsonb,
       payload jsonb, policies jsonb, run_limit integer, jitter_ms integer, next_run_at timestamptz, wake_at timestamptz)
     ON CONFLICT ON CONSTRAINT schedules_identity DO NOTHING
     RETURNING id, workspace_id`,
    [handler, JSON.stringify(schedules), now],
  );
}

/** `position` is the draft's index. */
export function lockByIdentity(
  tx: EntityManager,
  handlerNames: string[],
  drafts: Draft[],
): Promise<(ScheduleRow & { position: number })[]> {
  return rows(
    tx,
    `SELECT found.*, wanted.position::integer - 1 AS position
     FROM unnest($2::text[], $3::text[], $4::text[], $5::text[])
       WITH ORDINALITY AS wanted (workspace_id, owner_type, owner_id, key, position),
     LATERAL (
       SELECT * FROM tickwork.schedules s
       WHERE s.workspace_id = coalesce(wanted.workspace_id, tickwork.current_workspace()) AND s.owner_type = wanted.owner_type
         AND s.owner_id = wanted.owner_id AND s.handler = ANY ($1) AND s.key = wanted.key
       LIMIT 1 FOR NO KEY UPDATE) found`,
    [
      handlerNames,
      ...(['workspace_id', 'owner_type', 'owner_id', 'key'] as const).map((field) =>
        drafts.map((draft) => draft[field]),
      ),
    ],
  );
}

export async function storeRedefinitions(tx: EntityManager, changes: Redefinition[], now: Date): Promise<void> {
  if (changes.length === 0) return;
  await rows(
    tx,
    `WITH change AS (
       SELECT * FROM jsonb_to_recordset($1) AS change (id uuid, timing jsonb, payload jsonb, policies jsonb,
         run_limit integer, jitter_ms integer, next_run_at timestamptz, superseded jsonb, corrects text)
     ), unfinished AS (
       SELECT r.id, r.stage AS seen_stage, change.policies, CASE
           WHEN corrects = 'all' OR (corrects = 'same' AND r.payload IS NOT DISTINCT FROM old.payload) THEN change.payload
           ELSE r.payload END AS payload
       FROM change JOIN tickwork.schedules old USING (id), LATERAL (
         SELECT id, stage, policies, ${NEXT_PAYLOAD} AS payload FROM tickwork.runs WHERE schedule_id = change.id AND closed_at IS NULL) r
       WHERE corrects <> 'none' OR r.policies IS DISTINCT FROM change.policies
     ), free AS MATERIALIZED (
       -- An attempt that is finishing holds its run, and may be waiting for the schedule.
       SELECT id FROM tickwork.runs WHERE id = ANY (ARRAY(SELECT id FROM unfinished WHERE seen_stage = 'running'))
         FOR NO KEY UPDATE SKIP LOCKED
     ), corrected AS (
       UPDATE tickwork.runs r
       SET policies = new.policies, payload = CASE WHEN stage = 'running' THEN r.payload ELSE new.payload END,
         correction = CASE WHEN stage = 'running' THEN coalesce(new.payload, 'null') END
       FROM unfinished new
       WHERE r.id = new.id AND r.closed_at IS NULL AND (seen_stage <> 'running' OR r.id IN (SELECT id FROM free))
     )
     UPDATE tickwork.schedules s
     SET timing = change.timing, payload = change.payload, policies = change.policies, run_limit = change.run_limit,
       jitter_ms = change.jitter_ms, next_run_at = change.next_run_at, superseded = change.superseded,
       wake_at = $2, updated_at = $2
     FROM change WHERE s.id = change.id AND s.id = ANY ($3)`,
    [JSON.stringify(changes.map(({ row, corrects }) => ({ ...row, corrects }))), now, changes.map(({ row }) => row.id)],
  );
}
