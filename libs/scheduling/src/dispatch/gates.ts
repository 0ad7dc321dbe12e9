import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Doors } from 'tickwork/tenancy';
import { Clock, rows } from '#foundation';
import { Admission } from '../execution/admission.js';
import { HandlerRegistry } from '../handlers/handler-registry.js';
import { EngineSettings } from '../options.js';
import { Chore } from './chore.js';
import { Dispatcher } from './dispatcher.js';

const MAX_RELEASED = 5000;
const WORKSPACES_PER_LOOK = 200;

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
    for (const name of await this.doors.system((tx) => namesWithGatedRuns(tx, names))) {
      const { released, opensAt } = await this.doors.system((tx) => this.open(tx, name));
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

async function namesWithGatedRuns(tx: EntityManager, names: string[]): Promise<string[]> {
  const found = await rows<{ name: string }>(
    tx,
    `SELECT name FROM unnest($1::text[]) AS name,
     LATERAL (SELECT FROM tickwork.runs WHERE stage = 'gated' AND handler = name ORDER BY workspace_id, id LIMIT 1) waiting`,
    [names],
  );
  return found.map(({ name }) => name);
}

async function gatedWorkspaces(tx: EntityManager, name: string, after: string | null): Promise<string[]> {
  const first = (condition: string): string =>
    `SELECT workspace_id FROM tickwork.runs WHERE stage = 'gated' AND handler = $1 AND ${condition} ORDER BY 1 LIMIT 1`;
  const found = await rows<{ workspace_id: string }>(
    tx,
    `WITH RECURSIVE waiting AS (
       (${first('($2::text IS NULL OR workspace_id > $2)')})
       UNION ALL
       SELECT following.* FROM waiting, LATERAL (${first('workspace_id > waiting.workspace_id')}) following)
     SELECT workspace_id FROM waiting LIMIT ${WORKSPACES_PER_LOOK}`,
    [name, after],
  );
  return found.map(({ workspace_id }) => workspace_id);
}

/** Each workspace's oldest first, in turn. A probe is the run that has been tried least. Answers with their workspaces. */
async function releaseGated(
  tx: EntityManager,
  name: string,
  workspaces: string[],
  count: number,
  probe: boolean,
  now: Date,
): Promise<string[]> {
  const released = await rows<{ workspace_id: string }>(
    tx,
    `UPDATE tickwork.runs SET stage = 'timed', wake_at = $6, not_before = $6
     WHERE id = ANY (ARRAY(
       SELECT id FROM unnest($2::text[]) WITH ORDINALITY AS turn (workspace, position), LATERAL (
         SELECT id, started_at FROM tickwork.runs WHERE stage = 'gated' AND handler = $1 AND workspace_id = workspace
         ORDER BY id LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED) waiting
       ORDER BY CASE WHEN $5 THEN started_at END NULLS FIRST, row_number() OVER (PARTITION BY position ORDER BY id), position
       LIMIT $3))
     RETURNING workspace_id`,
    [name, workspaces, count, probe ? 10 : Math.ceil(count / Math.max(1, workspaces.length)), probe, now],
  );
  return released.map(({ workspace_id }) => workspace_id);
}
