import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';

export const PASS_FAILED = 'pass-failed';

export interface PassState {
  resumeAfter: string | null;
  hasSetAside: boolean;
  isFailing: boolean;
}

/** Notes that the pass has run, and answers what its last run left. */
export function openPass(tx: EntityManager, pass: string, now: Date): Promise<PassState> {
  return onlyRow(
    tx,
    `INSERT INTO tickwork.passes (pass, ran_at) VALUES ($1, $2) ON CONFLICT (pass) DO UPDATE SET ran_at = $2
     RETURNING resume_after AS "resumeAfter", EXISTS (SELECT FROM tickwork.set_aside_records WHERE pass = $1) AS "hasSetAside",
       EXISTS (SELECT FROM tickwork.causes WHERE kind = $3 AND subject = $1) AS "isFailing"`,
    [pass, now, PASS_FAILED],
  );
}

export async function saveResumePoint(tx: EntityManager, pass: string, resumeAfter: string | null): Promise<void> {
  await rows(tx, 'UPDATE tickwork.passes SET resume_after = $2 WHERE pass = $1', [pass, resumeAfter]);
}

/** The cause's ref when the pass failed through its records, not by throwing. */
export const EVERY_RECORD = 'records';

/** While its records only wait out their backoff, a pass that failed on all of them has not shown that it is mended. */
export async function clearPassFailure(tx: EntityManager, pass: string, changedAny: boolean): Promise<void> {
  await rows(
    tx,
    `DELETE FROM tickwork.causes WHERE kind = $1 AND subject = $2 AND ($3 OR ref <> $4 OR NOT EXISTS (
       SELECT FROM tickwork.set_aside_records WHERE pass = $2 AND failures > 0 AND quarantined_at IS NULL))`,
    [PASS_FAILED, pass, changedAny, EVERY_RECORD],
  );
}
