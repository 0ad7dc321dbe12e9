import { groupBy, MINUTE, SECOND } from '#foundation';
import { RUNS_PER_MESSAGE, type Lane, type Room } from '../queues/transport.js';
import { SWEEPS } from '../scopes.js';
import { FEW, GROUPS_PER_PAGE, type DueGroup, type Turn } from './due-work.sql.js';

const MESSAGES_PER_PICK = 10;

/** A pick is claimed in transactions of about this many rows, side by side, since one alone cannot keep a worker busy. */
const ROWS_PER_CLAIM = 5 * RUNS_PER_MESSAGE;

const MAX_REMEMBERED = 50_000;
const START = { minute: '-infinity', workspace_id: SWEEPS };

/** How long a transaction may take to commit due work and still have it seen at once. */
const COMMIT_MARGIN = 10 * SECOND;

export interface Turns {
  claims: Turn[][];
  lanes: Map<string, Lane>;
  /** Whether due work is left over. */
  more: boolean;
}

/** Decides whose turn it is: of the workspaces with work due, those served longest ago. */
export class Rotation {
  /** Whether a whole lap of the pages has moved nothing. What is still due is then locked, or has no room. */
  isDry = false;
  private lapIsDry = true;
  private cursor: Omit<DueGroup, 'count'> = START;
  /** No due work was seen before this. */
  private floor = -Infinity;
  private lastFullLap = -Infinity;
  private readonly lastServed = new Map<string, number>();
  private turnsGiven = 0;

  /** `fullLapEvery` is in real milliseconds. */
  constructor(private readonly fullLapEvery: number) {}

  private get isMidway(): boolean {
    return this.cursor !== START;
  }

  /** Time has passed, so the pages behind the cursor must be looked at again. */
  beginRound(): void {
    this.isDry = false;
    this.lapIsDry = !this.isMidway;
  }

  /** How much the turns just picked came to. */
  noteMoved(count: number): void {
    if (count > 0) this.isDry = this.lapIsDry = false;
    if (this.isMidway) return;
    this.isDry = this.lapIsDry;
    this.lapIsDry = true;
  }

  /**
   * Most laps leave out the minutes that were empty. While a long transaction holds back the vacuum,
   * those fill with dead index entries, and every look would grow slower.
   */
  pageStart(now: Date): Omit<DueGroup, 'count'> {
    if (this.isMidway) return this.cursor;
    if (performance.now() - this.lastFullLap >= this.fullLapEvery) {
      this.lastFullLap = performance.now();
      this.floor = -Infinity;
    }
    const from = Math.floor(Math.min(this.floor, now.getTime() - COMMIT_MARGIN) / MINUTE) * MINUTE;
    return from === -Infinity ? START : { minute: new Date(from - 1).toISOString(), workspace_id: '' };
  }

  pick(groups: DueGroup[], room: Room, now: Date): Turns {
    const page = groups.filter(({ workspace_id }) => workspace_id !== SWEEPS);
    if (!this.isMidway)
      this.floor = Math.min(now.getTime() - COMMIT_MARGIN, page[0] ? Date.parse(page[0].minute) : Infinity);
    const picked: Turns = { claims: [], lanes: new Map(), more: this.isMidway || page.length === GROUPS_PER_PAGE };
    this.cursor = page[GROUPS_PER_PAGE - 1] ?? START;
    if (this.lastServed.size > MAX_REMEMBERED) this.lastServed.clear();

    const waiting = [...groupBy(groups, (group) => group.workspace_id)]
      .map(([workspace_id, own]) => ({
        workspace_id,
        minutes: own.map((group) => group.minute),
        count: own.reduce((sum, group) => sum + group.count, 0),
        served: this.lastServed.get(workspace_id) ?? 0,
      }))
      .sort((a, b) => a.served - b.served);
    const byLane = groupBy(waiting, ({ workspace_id, count }): Lane =>
      workspace_id === SWEEPS ? 'sweeps' : count <= FEW ? 'express' : 'bulk',
    );
    for (const [lane, workspaces] of byLane) {
      // Each lane has its own claims, so that a few runs never wait for the writing of a thousand.
      let inLastClaim = Infinity;
      let budget = Math.min(room[lane], MESSAGES_PER_PICK) * RUNS_PER_MESSAGE;
      const share = Math.max(RUNS_PER_MESSAGE, Math.floor(budget / workspaces.length));
      if (lane === 'bulk') picked.more = true;
      for (const { workspace_id, minutes, count } of workspaces) {
        if (budget <= 0) {
          picked.more = true;
          break;
        }
        const quota = lane === 'express' ? count : share;
        budget -= quota;
        for (let left = quota; left > 0; left -= ROWS_PER_CLAIM) {
          if (inLastClaim >= ROWS_PER_CLAIM) {
            picked.claims.push([]);
            inLastClaim = 0;
          }
          picked.claims.at(-1)?.push({ workspace_id, minutes, quota: Math.min(left, ROWS_PER_CLAIM) });
          inLastClaim += left;
        }
        picked.lanes.set(workspace_id, lane);
        this.lastServed.set(workspace_id, ++this.turnsGiven);
      }
    }
    return picked;
  }
}
