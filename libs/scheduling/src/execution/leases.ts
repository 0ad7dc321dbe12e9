import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock, SECOND } from '#foundation';
import type { RunDetails } from '../handlers/handler.js';
import type { HandlerDefinition } from '../handlers/run-handler.js';
import { EngineSettings } from '../options.js';
import { readPayload } from '../schedules/definition.js';
import { ENGINE, toWorkspaceId } from '../scopes.js';
import { Admission } from './admission.js';
import { LeaseLost } from './fence.js';
import { renewLeases, startRuns, stillHeld, unpublish, type StartedRow } from './leases.sql.js';

export const LEASE = 20 * SECOND;
export const HEARTBEAT_INTERVAL = 4 * SECOND;

/** A run that this worker holds. */
export interface LeasedRun extends StartedRow {
  handler: HandlerDefinition;
  lease_id: string;
  startedAt: Date;
  probe: boolean;
  /** Its checked payload, until a handler has been given it. */
  unusedPayload?: unknown;
  result?: unknown;
  /** Cuts off the attempt that is going. */
  abort?: (reason: Error) => void;
}

export function payloadOf({ handler, payload }: LeasedRun): unknown {
  return readPayload(handler, payload === null ? null : JSON.parse(payload));
}

/** Each call has a payload of its own: a run that is redone must not see what the handler changed the first time. */
export function detailsOf(run: LeasedRun): RunDetails {
  const payload = run.unusedPayload ?? payloadOf(run);
  run.unusedPayload = undefined;
  return {
    id: run.id,
    scheduleId: run.schedule_id,
    workspaceId: toWorkspaceId(run.workspace_id),
    owner: { type: run.owner_type, id: run.owner_id },
    dueAt: new Date(run.due_at),
    origin: run.origin,
    attempt: run.failures + 1,
    payload,
  };
}

/** Takes runs under a lease, and keeps the lease alive until each of them has ended. */
@Injectable()
export class Leases {
  private lastOutageAt = -Infinity;
  private heartbeatSentAt = Infinity;
  private readonly going = new Map<string, Set<LeasedRun>>();
  private readonly forfeited = new Set<string>();
  private ended: string[] = [];
  private own?: Awaited<ReturnType<Doors['dedicated']>>;

  constructor(
    private readonly settings: EngineSettings,
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly admission: Admission,
  ) {}

  get ids(): string[] {
    return [...this.going.keys()];
  }

  get runs(): LeasedRun[] {
    return [...this.going.values()].flatMap((runs) => [...runs]);
  }

  /** Whether a heartbeat has failed since that instant, or has long been waiting for its answer. */
  sawOutageSince(instant: number): boolean {
    return this.lastOutageAt >= instant || performance.now() - this.heartbeatSentAt > HEARTBEAT_INTERVAL;
  }

  /** Starts those that the handler has room for, and leaves the rest at its gate. One that is locked stays published. */
  async start(handler: HandlerDefinition, ids: string[]): Promise<LeasedRun[]> {
    const lease_id = randomUUID();
    const runs = await this.doors.through(ENGINE, async (tx) => {
      const allowance = await this.admission.allowance(tx, handler, this.clock.now());
      const { count, probe } = allowance;
      const now = this.clock.now();
      const lease = {
        ...{ id: lease_id, limitKey: handler.limit?.key ?? null, expiresAt: new Date(now.getTime() + LEASE) },
        ...{ worker: this.settings.workerName, appVersion: this.settings.appVersion },
      };
      const started = count === 0 ? [] : await startRuns(tx, ids, count < ids.length ? count : null, lease, now);
      await this.admission.spend(tx, handler, allowance, started.length, now);
      if (count < ids.length) await unpublish(tx, ids, 'gated', now);
      return started.map((row): LeasedRun => Object.assign(row, { handler, lease_id, startedAt: now, probe }));
    });
    if (runs.length > 0) this.going.set(lease_id, new Set(runs));
    return runs.sort((a, b) => a.due_at.getTime() - b.due_at.getTime());
  }

  /** The run has left this lease in the database. */
  release(run: LeasedRun): void {
    const runs = this.going.get(run.lease_id);
    if (!runs?.delete(run) || runs.size > 0) return;
    this.going.delete(run.lease_id);
    if (!this.forfeited.delete(run.lease_id)) this.ended.push(run.lease_id);
  }

  /** The run is still under this lease, which must therefore stay and run out, for recovery to find. */
  forfeit(run: LeasedRun): void {
    if (this.going.has(run.lease_id)) this.forfeited.add(run.lease_id);
    this.release(run);
  }

  /** Releases the runs that were taken from this worker, and answers with the rest. */
  async dropLost(runs: LeasedRun[]): Promise<LeasedRun[]> {
    const held = new Set(await this.doors.through(ENGINE, (tx) => stillHeld(tx, runs)));
    for (const run of runs) if (!held.has(run)) this.release(run);
    return [...held];
  }

  async heartbeat(): Promise<void> {
    const { runs, ended } = this;
    this.ended = [];
    this.heartbeatSentAt = performance.now();
    try {
      const held = await (this.own?.doors ?? this.doors).through(ENGINE, async (tx) => {
        await renewLeases(tx, this.ids, ended, new Date(this.clock.now().getTime() + LEASE));
        return new Set(runs.length > 0 ? await stillHeld(tx, runs) : []);
      });
      for (const run of runs) if (!held.has(run)) run.abort?.(new LeaseLost());
    } catch (error) {
      this.lastOutageAt = this.clock.now().getTime();
      throw error;
    } finally {
      this.heartbeatSentAt = Infinity;
    }
  }

  async connect(): Promise<void> {
    this.own = await this.doors.dedicated();
  }

  async disconnect(): Promise<void> {
    if (this.ended.length > 0) await this.heartbeat().catch(() => undefined);
    await this.own?.close();
    this.own = undefined;
  }
}
