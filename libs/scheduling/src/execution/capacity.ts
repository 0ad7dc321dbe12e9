export interface Claimant {
  workspaceId: string;
  handler: string;
}

/** Tells waiting work that its message has waited long enough, and goes back to the dispatcher. */
export interface Patience {
  over: boolean;
}

export type Permit = () => void;

interface Waiter extends Claimant {
  patience?: Patience;
  resolve: (permit: Permit | null) => void;
}

/** Milliseconds without any permit coming back, after which the reserve opens. */
const STALL = 250;

/**
 * Permits, given to the waiting workspaces in turn. When all are stuck in slow work, a reserve serves
 * the workspaces and handlers that hold none, so that they never wait behind a neighbour's hang.
 */
export class Capacity {
  private readonly waiting = new Map<string, Waiter[]>();
  private readonly holders = new Set<Claimant>();
  private moved = false;
  private stallWatch?: NodeJS.Timeout;

  constructor(
    private readonly limit: number,
    private readonly reserve: number,
  ) {}

  /** Null if patience ran out first. */
  acquire(claimant: Claimant, patience?: Patience): Promise<Permit | null> {
    if (patience?.over) return Promise.resolve(null);
    if (this.holders.size < this.limit) return Promise.resolve(this.grant({ ...claimant }));
    return new Promise((resolve) => {
      const waiter = { ...claimant, patience, resolve };
      const queue = this.waiting.get(claimant.workspaceId);
      if (queue) queue.push(waiter);
      else this.waiting.set(claimant.workspaceId, [waiter]);
      this.stallWatch ??= setInterval(() => this.openReserveIfStalled(), STALL).unref();
    });
  }

  dropImpatient(): void {
    this.serveWhere((waiter) => (waiter.patience?.over ? null : undefined));
  }

  private grant(holder: Claimant): Permit {
    this.holders.add(holder);
    return () => {
      if (!this.holders.delete(holder)) return;
      this.moved = true;
      if (this.holders.size < this.limit) this.serveNext();
    };
  }

  private serveNext(): void {
    const [next] = this.waiting;
    if (!next) return;
    const [workspaceId, queue] = next;
    const waiter = queue.shift() as Waiter;
    this.waiting.delete(workspaceId);
    if (queue.length > 0) this.waiting.set(workspaceId, queue);
    waiter.resolve(this.grant(waiter));
  }

  private openReserveIfStalled(): void {
    if (this.waiting.size === 0) {
      clearInterval(this.stallWatch);
      this.stallWatch = undefined;
    } else if (!this.moved) {
      const busyWorkspaces = new Set([...this.holders].map(({ workspaceId }) => workspaceId));
      const busyHandlers = new Set([...this.holders].map(({ handler }) => handler));
      this.serveWhere((waiter) => {
        const newHandler = !busyHandlers.has(waiter.handler);
        // One handler that hangs in many workspaces gets only half of the reserve.
        const ceiling = this.limit + (newHandler ? this.reserve : this.reserve / 2);
        if (this.holders.size >= ceiling || (!newHandler && busyWorkspaces.has(waiter.workspaceId))) return undefined;
        busyWorkspaces.add(waiter.workspaceId);
        busyHandlers.add(waiter.handler);
        return this.grant(waiter);
      });
    }
    this.moved = false;
  }

  /** Answers each waiter for which `answer` is not undefined. */
  private serveWhere(answer: (waiter: Waiter) => Permit | null | undefined): void {
    for (const [workspaceId, queue] of this.waiting) {
      const left = queue.filter((waiter) => {
        const permit = answer(waiter);
        if (permit !== undefined) waiter.resolve(permit);
        return permit === undefined;
      });
      if (left.length > 0) this.waiting.set(workspaceId, left);
      else this.waiting.delete(workspaceId);
    }
  }
}
