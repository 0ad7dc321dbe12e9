import { describeError } from '#foundation';
import { isDatabaseFault, type Tenants } from 'tickwork/tenancy';
import { runAtomicPass } from './atomic-pass.js';
import type { PassSession } from './pass-session.js';
import type { Pass } from './pass.js';
import { firstPages } from './records/first-pages.js';
import type { PassPreview } from './reports.js';
import { applySystemBatch } from './system-pass.js';

const SHOWN = 100;
const COUNTED_IN_A_WORKSPACE = 10_000;
const COUNTED = 100_000;

/** `session` must be one that commits nothing. */
export async function previewPass(session: PassSession, tenants: Tenants | undefined): Promise<PassPreview> {
  const preview: PassPreview = { name: session.pass.name, found: 0, workspaces: [], moreLeft: false, error: null };
  try {
    if (session.isRecordPass()) {
      await previewRecords(session, preview);
    } else if (session.isAtomicPass()) {
      for (const [workspaceId, found] of await runAtomicPass(session, tenants)) add(preview, workspaceId, found, []);
    } else if (session.isSystemPass()) {
      const { changed, next } = await applySystemBatch(session, null);
      Object.assign(preview, { found: changed, moreLeft: next !== null });
    }
  } catch (error) {
    if (isDatabaseFault(error)) throw error;
    preview.error = describeError(error);
  } finally {
    session.close();
  }
  return preview;
}

async function previewRecords(session: PassSession<Pass<unknown>>, preview: PassPreview): Promise<void> {
  const { key, instance } = session.pass;
  const search = { query: await session.candidateQuery(instance.discover), pass: key, now: session.startedAt };
  for await (const { workspaceId, ids } of firstPages(session, search, null, COUNTED_IN_A_WORKSPACE + 1)) {
    const isEnough = preview.found >= COUNTED || session.isBudgetSpent();
    preview.moreLeft ||= isEnough || ids.length > COUNTED_IN_A_WORKSPACE;
    if (isEnough) return;
    add(preview, workspaceId, Math.min(ids.length, COUNTED_IN_A_WORKSPACE), ids.slice(0, SHOWN));
  }
}

function add(preview: PassPreview, workspaceId: string, found: number, ids: string[]): void {
  preview.found += found;
  if (preview.workspaces.length < SHOWN) preview.workspaces.push({ workspaceId, found, ids });
}
