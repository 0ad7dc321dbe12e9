import pLimit from 'p-limit';
import {
  candidatesOfWorkspace,
  noLongerCandidates,
  type CandidateSearch,
  type WorkspaceIds,
} from '../candidates.sql.js';
import type { PassSession } from '../pass-session.js';
import { saveResumePoint, type PassState } from '../pass-state.sql.js';
import type { Pass } from '../pass.js';
import type { PassReport } from '../reports.js';
import { firstPages } from './first-pages.js';
import { endDeferrals, forgetRecords } from './set-aside.sql.js';
import { Turn, type TurnScope } from './turn.js';

const OPEN_TRANSACTIONS = 3;
const OPEN_PREPARATIONS = 32;
const MOST_REMEMBERED = 200_000;
const MOST_FORGOTTEN = 10_000;
const FAILURES_THAT_ACCUSE_THE_PASS = 10;

/** Gives each workspace a page in turn, then goes round those that have more, until the budget is spent. */
export class RecordPassRun {
  private readonly scope: TurnScope;
  /** One more than a page, to tell whether a workspace needs another turn. */
  private readonly lookAhead: number;
  private readonly unfinished: string[] = [];
  /** What was tried in the workspaces that get another turn, so that a record left unchanged is not tried for ever. */
  private readonly tried = new Set<string>();
  private resumeAfter: string | null;
  private applied = 0;

  constructor(
    private readonly session: PassSession<Pass<unknown>>,
    private readonly state: PassState,
    private readonly report: PassReport,
  ) {
    this.scope = { session, report, transactions: pLimit(OPEN_TRANSACTIONS), hasSetAside: state.hasSetAside };
    this.lookAhead = session.pass.pageSize + 1;
    this.resumeAfter = state.resumeAfter;
  }

  async run(): Promise<void> {
    const { session, report } = this;
    const { key, instance } = session.pass;
    const search = { query: await session.candidateQuery(instance.discover), pass: key, now: session.startedAt };
    const first = firstPages(session, search, this.resumeAfter, this.lookAhead);
    const lanes = Array.from({ length: instance.prepare ? OPEN_PREPARATIONS : OPEN_TRANSACTIONS }, () =>
      this.takeTurns(search, first).catch((error: unknown) => session.stop(error)),
    );
    await Promise.all(lanes);

    report.moreLeft ||= session.signal.aborted;
    const resumeAfter = report.moreLeft ? this.resumeAfter : null;
    if (resumeAfter !== this.state.resumeAfter) await session.note((tx) => saveResumePoint(tx, key, resumeAfter));
    session.signal.throwIfAborted();
    if (!report.moreLeft && (this.state.hasSetAside || report.found > 0)) await this.tidy(search);
    if (this.applied === 0 && report.failed >= (report.moreLeft ? 1 : FAILURES_THAT_ACCUSE_THE_PASS)) {
      report.error = `No record succeeded, and ${report.failed} failed: ${report.recordError}`;
    }
  }

  private async takeTurns(search: CandidateSearch, first: AsyncGenerator<WorkspaceIds, void>): Promise<void> {
    while (!this.session.signal.aborted) {
      const firstPage = (await first.next()).value;
      const workspaceId = firstPage ? firstPage.workspaceId : this.unfinished.shift();
      if (workspaceId === undefined) return;
      if (this.session.isBudgetSpent() && this.report.found > 0) {
        this.report.moreLeft = true;
        return;
      }
      if (firstPage) this.resumeAfter = workspaceId;
      await this.takeTurn(workspaceId, firstPage ? firstPage.ids : await this.nextPage(search, workspaceId));
    }
  }

  private nextPage(search: CandidateSearch, workspaceId: string): Promise<string[]> {
    return this.scope.transactions(() =>
      this.session.discover((tx) => candidatesOfWorkspace(tx, search, workspaceId, this.lookAhead)),
    );
  }

  private async takeTurn(workspaceId: string, found: string[]): Promise<void> {
    const hasMore = found.length === this.lookAhead;
    const keyOf = (id: string): string => `${workspaceId}\0${id}`;
    const fresh: string[] = [];
    const unchanged: string[] = [];
    for (const id of new Set(found)) (this.tried.has(keyOf(id)) ? unchanged : fresh).push(id);
    const ids = fresh.slice(0, this.session.pass.pageSize);
    if (this.tried.size > MOST_REMEMBERED) this.tried.clear();
    if (hasMore) for (const id of ids) this.tried.add(keyOf(id));
    this.report.found += ids.length;

    const turn = new Turn(this.scope, workspaceId);
    await turn.take(ids, hasMore ? unchanged : []);
    this.applied += turn.applied;
    if (turn.isCutShort) this.report.moreLeft = true;
    else if (hasMore) this.unfinished.push(workspaceId);
  }

  /** With no other work left, deferred records may come again, and those that were mended are forgotten. */
  private async tidy(search: CandidateSearch): Promise<void> {
    const { session } = this;
    const mended = this.state.hasSetAside
      ? await session.discover((tx) => noLongerCandidates(tx, search, MOST_FORGOTTEN))
      : [];
    await session.note(async (tx) => {
      for (const records of mended) await forgetRecords(tx, search.pass, records);
      await endDeferrals(tx, search.pass, session.startedAt);
    });
  }
}
