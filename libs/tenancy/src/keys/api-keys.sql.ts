import type { EntityManager } from 'typeorm';
import { firstRow, rows } from '#foundation';

export interface ApiKey {
  id: string;
  workspaceId: string;
  readOnly: boolean;
}

export async function insertKey(
  tx: EntityManager,
  key: ApiKey & { hash: Buffer; lastCharacters: string; createdAt: Date },
): Promise<void> {
  await rows(
    tx,
    `INSERT INTO tenancy.api_keys (id, workspace_id, hash, last_characters, read_only, created_at)
     VALUES ($1, $2, $3, $4, $5, $6)`,
    [key.id, key.workspaceId, key.hash, key.lastCharacters, key.readOnly, key.createdAt],
  );
}

export function selectLiveKey(tx: EntityManager, hash: Buffer): Promise<ApiKey | undefined> {
  return firstRow(
    tx,
    `SELECT id, workspace_id AS "workspaceId", read_only AS "readOnly"
     FROM tenancy.api_keys WHERE hash = $1 AND revoked_at IS NULL`,
    [hash],
  );
}
