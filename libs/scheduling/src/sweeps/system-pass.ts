import { checkCount, type PassSession } from './pass-session.js';
import type { SystemPass } from './pass.js';
import type { PassReport } from './reports.js';

export function applySystemBatch(
  session: PassSession<SystemPass>,
  after: string | null,
): ReturnType<SystemPass['applyBatch']> {
  return session.write({ role: 'system' }, async (tx) => {
    const { changed, next } = await session.pass.instance.applyBatch({ tx, now: session.startedAt, after });
    return { changed: checkCount(changed, 'applyBatch'), next: next ?? null };
  });
}

export async function runSystemPass(session: PassSession<SystemPass>, report: PassReport): Promise<void> {
  let after: string | null = null;
  do {
    const { changed, next } = await applySystemBatch(session, after);
    report.found = report.changed += changed;
    report.moreLeft = next !== null;
    after = next;
  } while (after !== null && !session.isBudgetSpent());
}
