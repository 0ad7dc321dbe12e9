import { Injectable } from '@nestjs/common';
import type { AtomicPass, AtomicTurn } from 'tickwork/scheduling';
import { removeEvents } from './retention.sql.js';
import { boundOf, checkWindow, DefaultWindow } from './window.js';

/** Keeps each statement well within its timeout, however much one workspace has to lose. */
const EVENTS_PER_STATEMENT = 250_000;

/** Enters every workspace, as one index probe each costs less than a search through the events that stay. */
@Injectable()
export class RemoveOldEvents implements AtomicPass {
  readonly name = 'remove-old-events';

  constructor(private readonly defaultWindow: DefaultWindow) {}

  async applyAtomically({ tx, workspaceId, now }: AtomicTurn): Promise<number> {
    // Most workspaces have no window of their own, so assuming that saves a round trip for each.
    let ownDays: number | null = null;
    let after: string | null = null;
    let count = 0;
    for (;;) {
      const days = checkWindow(ownDays ?? this.defaultWindow.days, `The retention of workspace ${workspaceId}`);
      const step = await removeEvents(tx, {
        ownDays,
        after,
        bound: boundOf(days, now),
        most: EVENTS_PER_STATEMENT,
        now,
      });
      count += step.removed;
      if (step.ownDays === ownDays && step.next === null) return count;
      ({ ownDays, next: after } = step);
    }
  }
}
