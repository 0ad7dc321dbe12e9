import type { EntityManager } from 'typeorm';
import { DEFAULT_PAGE_SIZE, InvalidInput, MAX_PAGE_SIZE, type Page, type PageRequest } from '#foundation';
import { wholeNumber } from '../checks.js';
import { toWorkspaceId } from '../scopes.js';
import type { Notice, NoticeCause } from './notice.js';
import { listCauses } from './notices.sql.js';

// Stored text never holds it.
const SEPARATOR = '\0';

export async function pageOfCauses(
  tx: EntityManager,
  notice: Notice,
  { limit = DEFAULT_PAGE_SIZE, cursor }: PageRequest,
): Promise<Page<NoticeCause>> {
  wholeNumber(limit, 'limit', 1, MAX_PAGE_SIZE);
  const after = cursor === undefined ? [] : Buffer.from(String(cursor), 'base64url').toString().split(SEPARATOR);
  if (cursor !== undefined && after.length !== 2) throw new InvalidInput('cursor', 'is not a cursor of this list');
  // Causes of the same kind and subject now belong to a later notice.
  if (notice.state === 'resolved') return { data: [], nextCursor: null };
  const found = await listCauses(tx, notice, after, limit + 1);
  const last = found.length > limit && found[limit - 1];
  return {
    data: found.slice(0, limit).map((row) => ({
      workspaceId: toWorkspaceId(row.workspace_id),
      ref: row.ref || null,
      message: row.message,
      raisedAt: row.raised_at,
    })),
    nextCursor: last ? Buffer.from(last.workspace_id + SEPARATOR + last.ref).toString('base64url') : null,
  };
}
