import { createHash } from 'node:crypto';
import { Injectable, Optional, type OnModuleInit } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Doors, Tenants } from 'tickwork/tenancy';
import { Clock, HOUR, SECOND } from '#foundation';
import { EngineSettings } from '../options.js';
import { declaredDraft } from '../schedules/definition.js';
import { removeSchedules } from '../schedules/lifecycle.js';
import { save, type WhenItExists } from '../schedules/saving.js';
import type { ScheduleRow } from '../schedules/schedule.js';
import { SWEEPS, SYSTEM } from '../scopes.js';
import { announce, leadingVersions, markApplied, strandedSchedules } from './declarations.sql.js';
import { HandlerRegistry } from './handler-registry.js';
import type { DeclaredSchedule, HandlerDefinition } from './run-handler.js';

export const ANNOUNCE_INTERVAL = 10 * SECOND;

const PAGE = 500;

/** Catches a workspace that was made by a process without the handler. */
const REAPPLY_AFTER = HOUR;

/**
 * Keeps the schedules that handlers declare for themselves. While two versions of a handler are alive, the one
 * that appeared last decides, so an old worker that restarts during a rolling deploy undoes nothing.
 */
@Injectable()
export class Declarations implements OnModuleInit {
  constructor(
    private readonly settings: EngineSettings,
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly registry: HandlerRegistry,
    @Optional() private readonly tenants?: Tenants,
  ) {}

  onModuleInit(): void {
    this.tenants?.onCreated(async (tx, workspaceId) => {
      for (const handler of this.registry.all()) {
        if (handler.schedule?.scope === 'workspace') await this.store(tx, handler, [workspaceId], 'keep');
      }
    });
  }

  async start(): Promise<void> {
    const retired = this.settings.retired.flatMap((name) => [name, `sweep:${name}`]);
    const alive = retired.find((name) => this.registry.find(name));
    if (alive) throw new Error(`options.retired names ${alive}, which is still registered`);
    await this.reconcile(true);
    if (retired.length > 0) await this.removeStranded(retired, null);
  }

  async reconcile(starting = false): Promise<void> {
    const now = this.clock.now();
    const aliveSince = new Date(now.getTime() - 3 * ANNOUNCE_INTERVAL);
    const handlers = this.registry.all();
    const own = handlers.flatMap((handler) => {
      const version = {
        fingerprint: fingerprintOf(handler),
        policies: handler.policies,
        scope: handler.schedule?.scope ?? null,
      };
      return handler.names.map((name) => ({ handler: name, ...version }));
    });
    const leading = await this.doors.system(async (tx) => {
      await announce(tx, own, aliveSince, now);
      return leadingVersions(
        tx,
        handlers.map(({ name }) => name),
        aliveSince,
      );
    });
    for (const { handler: name, fingerprint, applied_at } of leading) {
      const handler = this.registry.find(name);
      if (!handler || fingerprint !== fingerprintOf(handler)) continue;
      const stale = handler.schedule && (starting || now.getTime() - Number(applied_at) > REAPPLY_AFTER);
      if (applied_at && !stale) continue;
      await this.apply(handler);
      await this.doors.system((tx) => markApplied(tx, handler.names, fingerprint, aliveSince, now));
    }
  }

  /** The locked schedule of a sweep or a system handler, made now if no worker has started yet. */
  async ensure(tx: EntityManager, handler: HandlerDefinition): Promise<ScheduleRow> {
    const [row] = await this.store(tx, handler, [handler.schedule?.scope === 'sweep' ? SWEEPS : SYSTEM], 'keep');
    return row as ScheduleRow;
  }

  private async apply(handler: HandlerDefinition): Promise<void> {
    const { schedule } = handler;
    await this.removeStranded(handler.names, schedule?.scope ?? null);
    if (!schedule) return;
    if (schedule.scope !== 'workspace' || !this.tenants) {
      await this.doors.system((tx) =>
        this.store(tx, handler, [schedule.scope === 'sweep' ? SWEEPS : SYSTEM], 'change'),
      );
      return;
    }
    const { tenants } = this;
    let page: string[] = [];
    do {
      const after = page.at(-1) ?? null;
      page = await this.doors.system(async (tx) => {
        const workspaceIds = await tenants.list(tx, after, PAGE);
        await this.store(tx, handler, workspaceIds, 'change');
        return workspaceIds;
      });
    } while (page.length === PAGE);
  }

  private async removeStranded(names: string[], keep: string | null): Promise<void> {
    const removePage = async (tx: EntityManager): Promise<number> =>
      removeSchedules(tx, await strandedSchedules(tx, names, keep, PAGE), this.clock.now());
    while ((await this.doors.system(removePage)) === PAGE);
  }

  private async store(
    tx: EntityManager,
    handler: HandlerDefinition,
    workspaceIds: string[],
    whenItExists: WhenItExists,
  ): Promise<ScheduleRow[]> {
    const now = this.clock.now();
    const draft = declaredDraft(handler, handler.schedule as DeclaredSchedule);
    const drafts = workspaceIds.map((workspace_id) => ({ ...draft, workspace_id }));
    // A declared timing that has ended must not stop start-up, and must still end the schedules that exist.
    return save(tx, handler, drafts, whenItExists, now, { evenIfEnded: true });
  }
}

function fingerprintOf({ name, policies, schedule }: HandlerDefinition): string {
  return createHash('sha256')
    .update(JSON.stringify([name, policies, schedule]))
    .digest('base64url');
}
