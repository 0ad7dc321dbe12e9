import { candidatesByWorkspace, someCandidates, type CandidateSearch, type WorkspaceIds } from '../candidates.sql.js';
import type { PassSession } from '../pass-session.js';

const FEW = 1000;
const IDS_A_QUERY = 50_000;
const WORKSPACES_A_QUERY = 100;

/** Up to `size` candidates of each workspace that has any, once round, starting beyond `resumeAfter`. */
export async function* firstPages(
  session: PassSession,
  search: CandidateSearch,
  resumeAfter: string | null,
  size: number,
): AsyncGenerator<WorkspaceIds, void> {
  // Most runs find little or nothing, and one plain query settles that.
  const some = await session.discover((tx) => someCandidates(tx, search, resumeAfter, FEW));
  if (some.reduce((sum, { ids }) => sum + ids.length, 0) < FEW) {
    yield* some.map(({ workspaceId, ids }) => ({ workspaceId, ids: ids.slice(0, size) }));
    return;
  }

  const limit = { workspaces: Math.min(WORKSPACES_A_QUERY, Math.ceil(IDS_A_QUERY / size)), ids: size };
  const ranges = [{ after: resumeAfter, through: null as string | null }];
  if (resumeAfter !== null) ranges.push({ after: null, through: resumeAfter });
  for (const range of ranges) {
    let pages: WorkspaceIds[];
    do {
      pages = await session.discover((tx) => candidatesByWorkspace(tx, search, range, limit));
      yield* pages.filter(({ ids }) => ids.length > 0);
      range.after = pages.at(-1)?.workspaceId ?? null;
    } while (pages.length === limit.workspaces);
  }
}
