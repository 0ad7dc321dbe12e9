import type { Tenants } from 'tickwork/tenancy';
import { workspacesWithCandidates } from './candidates.sql.js';
import { checkCount, type PassSession } from './pass-session.js';
import type { AtomicPass } from './pass.js';

const WORKSPACES_A_QUERY = 1000;

/** Answers, once all has committed, how many records changed in each workspace where any did. */
export async function runAtomicPass(
  session: PassSession<AtomicPass>,
  tenants: Tenants | undefined,
): Promise<Map<string, number>> {
  const workspaceIds = await listWorkspaces(session, tenants);
  const counts = new Map<string, number>();
  if (workspaceIds.length === 0) return counts;
  await session.writeAcross({ role: 'discovery' }, async (transaction, signal) => {
    for (const workspaceId of workspaceIds) {
      // The change of door shares a round trip with the pass's first statement, which fails if the change does.
      const entering = transaction.enter({ role: 'workspace', workspaceId });
      // An id that is refused before anything is sent must stop the pass here, not leave it in the last workspace.
      await Promise.race([entering, Promise.resolve()]);
      const [, count] = await Promise.all([
        entering,
        transaction.lend((tx) =>
          session.pass.instance.applyAtomically({ tx, workspaceId, now: session.startedAt, signal }),
        ),
      ]);
      if (checkCount(count, 'applyAtomically') > 0) counts.set(workspaceId, count);
    }
  });
  return counts;
}

async function listWorkspaces(session: PassSession<AtomicPass>, tenants: Tenants | undefined): Promise<string[]> {
  const { discover } = session.pass.instance;
  const query = discover && (await session.candidateQuery(discover));
  const pageAfter = (after: string | null): Promise<string[]> => {
    if (query) return session.discover((tx) => workspacesWithCandidates(tx, query, after, WORKSPACES_A_QUERY));
    if (tenants) return session.read({ role: 'system' }, (tx) => tenants.list(tx, after, WORKSPACES_A_QUERY));
    throw new Error('An atomic pass needs either the method discover or a Tenants provider');
  };
  const all: string[] = [];
  let page: string[];
  do {
    page = await pageAfter(all.at(-1) ?? null);
    all.push(...page);
  } while (page.length === WORKSPACES_A_QUERY);
  return all;
}
