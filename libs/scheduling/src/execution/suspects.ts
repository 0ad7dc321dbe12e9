import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock } from '#foundation';
import { Capacities } from './capacities.js';
import type { Patience } from './capacity.js';
import { endingOf } from './ending.js';
import type { LeasedRun } from './leases.js';
import { markAlone } from './leases.sql.js';
import { Outcomes } from './outcomes.js';

/** A crash takes every run in the process with it, so a loss counts only against a run known to be the only suspect. */
@Injectable()
export class Suspects {
  constructor(
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly capacities: Capacities,
    private readonly outcomes: Outcomes,
  ) {}

  isolate(run: LeasedRun, patience: Patience, attempt: () => Promise<void>): Promise<void> {
    return run.losses < 2 ? attempt() : this.runAlone(run, patience, attempt);
  }

  private async runAlone(run: LeasedRun, patience: Patience, attempt: () => Promise<void>): Promise<void> {
    const permit = await this.capacities.suspects.acquire(
      { workspaceId: run.workspace_id, handler: run.handler.name },
      patience,
    );
    if (!permit) return this.outcomes.ended([run], { kind: 'returned' });
    await this.doors
      .system((tx) => markAlone(tx, run))
      .then(attempt, (error: unknown) => this.outcomes.ended([run], endingOf(error, this.clock.now())))
      .finally(permit);
  }
}
