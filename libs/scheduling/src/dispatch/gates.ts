import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Doors } from 'tickwork/tenancy';
import { Clock } from '#foundation';
import { Admission } from '../execution/admission.js';
import { HandlerRegistry } from '../handlers/handler-registry.js';
import { EngineSettings } from '../options.js';
import { ENGINE } from '../scopes.js';
import { Chore } from './chore.js';
import { Dispatcher } from './dispatcher.js';
import { gatedWorkspaces, namesWithGatedRuns, releaseGated, WORKSPACES_PER_LOOK } from './gates.sql.js';

const MAX_RELEASED = 5000;

/** Lets gated runs go on when this worker has their handler, and its hold, concurrency limit and rate limit allow. */
@Injectable()
export class Gates extends Chore {
  private readonly lastServed = new Map<string, string>();

  constructor(
    clock: Clock,
    settings: EngineSettings,
    private readonly doors: Doors,
    private readonly registry: HandlerRegistry,
    private readonly admission: Admission,
    private readonly dispatcher: Dispatcher,
  ) {
    super(clock, settings);
  }

  async round(): Promise<Date | null> {
    const names = this.registry.all().flatMap((handler) => handler.names);
    let soonest: Date | null = null;
    for (const name of await this.doors.through(ENGINE, (tx) => namesWithGatedRuns(tx, names))) {
      const { released, opensAt } = await this.doors.through(ENGINE, (tx) => this.open(tx, name));
      if (released > 0) this.dispatcher.wake();
      if (released === MAX_RELEASED) this.wake();
      if (opensAt && (!soonest || opensAt < soonest)) soonest = opensAt;
    }
    return soonest;
  }

  private async open(tx: EntityManager, name: string): Promise<{ released: number; opensAt: Date | null }> {
    const handler = this.registry.find(name);
    if (!handler) return { released: 0, opensAt: null };
    const now = this.clock.now();
    const { count, probe, opensAt } = await this.admission.allowance(tx, handler, now);
    if (count === 0) return { released: 0, opensAt };
    const workspaces = await this.workspacesInTurn(tx, name);
    const released = await releaseGated(tx, name, workspaces, Math.min(count, MAX_RELEASED), probe, now);
    const last = workspaces.findLast((workspace) => released.includes(workspace));
    if (last !== undefined) this.lastServed.set(name, last);
    if (count > released.length && workspaces.length >= WORKSPACES_PER_LOOK && released.length > 0) this.wake();
    return { released: released.length, opensAt };
  }

  private async workspacesInTurn(tx: EntityManager, name: string): Promise<string[]> {
    const after = this.lastServed.get(name) ?? null;
    const ahead = await gatedWorkspaces(tx, name, after);
    if (after === null || ahead.length === WORKSPACES_PER_LOOK) return ahead;
    return [...new Set([...ahead, ...(await gatedWorkspaces(tx, name, null))])];
  }
}
