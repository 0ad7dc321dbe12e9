import type { EntityManager } from 'typeorm';
import { describeError, rows } from '#foundation';

/** One thing that needs a person's attention. Causes of one kind and subject make one notice. */
export interface Cause {
  /** Such as `run-failed`. */
  kind: string;
  /** The handler or pass. */
  subject: string;
  /** By default the transaction's workspace, or none. */
  workspaceId?: string;
  /** The id of the run, schedule or record, if the cause is about one. */
  ref?: string;
  /** What happened, and how to mend it. */
  message: string;
}

export async function raiseCauses(tx: EntityManager, causes: Cause[], now: Date): Promise<void> {
  if (causes.length === 0) return;
  await rows(
    tx,
    `INSERT INTO tickwork.causes (kind, subject, workspace_id, ref, message, raised_at)
     SELECT DISTINCT ON (1, 2, 3, 4) kind, subject, coalesce("workspaceId", tickwork.current_workspace()), coalesce(ref, ''), message, $2::timestamptz
     FROM jsonb_to_recordset($1) AS cause (kind text, subject text, "workspaceId" text, ref text, message text)
     ON CONFLICT (kind, subject, workspace_id, ref) DO UPDATE SET message = excluded.message`,
    [JSON.stringify(causes.map((cause) => ({ ...cause, message: describeError(cause.message, 4000) }))), now],
  );
}

/** Ends the causes of a kind that are about these runs, schedules or records. */
export async function clearCauses(tx: EntityManager, kind: string, refs: string[]): Promise<void> {
  if (refs.length > 0) await rows(tx, 'DELETE FROM tickwork.causes WHERE kind = $1 AND ref = ANY ($2)', [kind, refs]);
}

export async function clearSubject(tx: EntityManager, kind: string, subject: string): Promise<void> {
  await rows(tx, 'DELETE FROM tickwork.causes WHERE kind = $1 AND subject = $2', [kind, subject]);
}
