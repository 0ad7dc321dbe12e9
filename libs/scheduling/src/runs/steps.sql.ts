import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';

export interface StepRecord {
  name: string;
  /** Null for an at-most-once step that began and was never seen to end. */
  finishedAt: Date | null;
  result: unknown;
}

export function readSteps(tx: EntityManager, runId: string): Promise<StepRecord[]> {
  return rows(
    tx,
    'SELECT name, finished_at AS "finishedAt", result FROM tickwork.steps WHERE run_id = $1 ORDER BY position',
    [runId],
  );
}

export async function storeStep(
  tx: EntityManager,
  run: { id: string; workspace_id: string },
  position: number,
  { name, finishedAt, result }: StepRecord,
): Promise<void> {
  await rows(
    tx,
    `INSERT INTO tickwork.steps (workspace_id, run_id, name, position, finished_at, result) VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT (run_id, name) DO UPDATE SET finished_at = excluded.finished_at, result = excluded.result`,
    [run.workspace_id, run.id, name, position, finishedAt, JSON.stringify(result)],
  );
}

/** Forgets a step and those after it. Answers whether the run has such a step. */
export async function forgetStepsFrom(tx: EntityManager, runId: string, name: string): Promise<boolean> {
  const forgotten = await rows(
    tx,
    `DELETE FROM tickwork.steps
     WHERE run_id = $1 AND position >= (SELECT position FROM tickwork.steps WHERE run_id = $1 AND name = $2) RETURNING 1`,
    [runId, name],
  );
  return forgotten.length > 0;
}
