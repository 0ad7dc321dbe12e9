import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';
import type { Workspace } from './workspace.js';

export async function insertWorkspace(tx: EntityManager, { id, name, createdAt }: Workspace): Promise<void> {
  await rows(tx, `INSERT INTO tenancy.workspaces (id, name, created_at) VALUES ($1, $2, $3)`, [id, name, createdAt]);
}

export function selectWorkspaces(tx: EntityManager, afterId: string | null, limit: number): Promise<Workspace[]> {
  return rows(
    tx,
    `SELECT id, name, created_at AS "createdAt" FROM tenancy.workspaces
     WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`,
    [afterId, limit],
  );
}
