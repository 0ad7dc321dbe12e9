import type { EntityManager } from 'typeorm';
import { onlyRow, rows } from '#foundation';
import type { QuarantinedRecord, QuarantineFilter } from '../reports.js';

export const RECORD_QUARANTINED = 'record-quarantined';

const MATCHING = `quarantined_at IS NOT NULL AND split_part(pass, '/', 1) = $1
  AND ($2::uuid IS NULL OR id = $2) AND ($3::text IS NULL OR pass = $1 || '/' || $3)
  AND ($4::text IS NULL OR workspace_id = $4) AND ($5::text IS NULL OR record_id = $5)`;

function matching(sweep: string, { id, pass, workspaceId, recordId }: QuarantineFilter): unknown[] {
  return [sweep, id, pass, workspaceId, recordId];
}

export function listQuarantined(
  tx: EntityManager,
  sweep: string,
  filter: QuarantineFilter,
  afterId: string | null,
  count: number,
): Promise<QuarantinedRecord[]> {
  return rows(
    tx,
    `SELECT id, split_part(pass, '/', 1) AS sweep, split_part(pass, '/', 2) AS pass, workspace_id AS "workspaceId",
       record_id AS "recordId", failures, error, quarantined_at AS "quarantinedAt"
     FROM tickwork.set_aside_records WHERE ${MATCHING} AND ($6::uuid IS NULL OR id > $6) ORDER BY id LIMIT $7`,
    [...matching(sweep, filter), afterId, count],
  );
}

export async function releaseQuarantined(tx: EntityManager, sweep: string, filter: QuarantineFilter): Promise<number> {
  const { count } = await onlyRow<{ count: number }>(
    tx,
    `WITH released AS (DELETE FROM tickwork.set_aside_records WHERE ${MATCHING} RETURNING pass, workspace_id, record_id),
     cleared AS (
       DELETE FROM tickwork.causes WHERE kind = $6 AND (subject, workspace_id, ref) IN (SELECT * FROM released))
     SELECT count(*)::integer FROM released`,
    [...matching(sweep, filter), RECORD_QUARANTINED],
  );
  return count;
}
