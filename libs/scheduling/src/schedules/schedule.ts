import type { Duration, PageRequest } from '#foundation';
import type { HandlerClass, Owner } from '../handlers/handler.js';
import type { Policies, PolicyOptions } from '../handlers/policies.js';
import { toWorkspaceId } from '../scopes.js';
import type { Timing } from '../timings/index.js';

export const SCHEDULE_STATES = ['active', 'paused', 'finished'] as const;
export type ScheduleState = (typeof SCHEDULE_STATES)[number];
export type PauseCause = 'manual' | 'failures' | 'invalid';

/** With the workspace and the handler, what tells one schedule from another. */
export interface ScheduleIdentity {
  owner: Owner;
  key?: string;
}

export interface ScheduleChange<Payload = unknown> extends PolicyOptions {
  timing?: Timing;
  payload?: Payload;
  /** The most runs that the timing may make. Skipped, triggered and backfilled runs do not count. */
  limit?: number | null;
  /** Starts each run later by a part of this that is fixed for the schedule. */
  jitter?: Duration;
}

export type ScheduleInput<Payload = unknown> = ScheduleIdentity &
  ScheduleChange<Payload> & {
    timing: Timing;
    /** A new schedule starts with its first occurrence at or after this instant, and a changed timing no sooner. Default now. */
    from?: Date | string;
  } & (undefined extends Payload ? unknown : { payload: Payload });

export interface Schedule extends Partial<Policies> {
  id: string;
  workspaceId: string | null;
  handler: string;
  owner: Owner;
  key: string | null;
  timing: Timing;
  payload: unknown;
  limit: number | null;
  jitter: number;
  state: ScheduleState;
  /** The oldest occurrence that has no run yet. It lies in the past while the schedule is behind. */
  nextRunAt: Date | null;
  lastDueAt: Date | null;
  consecutiveFailures: number;
  pause: { at: Date; cause: PauseCause; reason: string | null } | null;
  createdAt: Date;
  updatedAt: Date;
}

export interface OwnerFilter {
  owner?: Owner;
  handler?: HandlerClass | string;
}

export interface ScheduleFilter extends OwnerFilter, PageRequest {
  workspaceId?: string;
  state?: ScheduleState;
}

/** The occurrences from `next` through `until` of a definition that has since been changed. */
export interface Stretch {
  timing: Timing;
  payload: unknown;
  next: number;
  until: number;
}

/** What a put stores. */
export interface Definition {
  timing: Timing;
  payload: unknown;
  policies: Partial<Policies> | null;
  run_limit: number | null;
  jitter_ms: number;
}

export interface ScheduleRow extends Definition {
  id: string;
  workspace_id: string;
  owner_type: string;
  owner_id: string;
  handler: string;
  key: string;
  next_run_at: Date | null;
  superseded: Stretch[] | null;
  last_due_at: Date | null;
  runs_made: number;
  failed_run_ids: string[] | null;
  paused_at: Date | null;
  pause_cause: PauseCause | null;
  pause_reason: string | null;
  resumed_at: Date | null;
  pruned_through: Date | null;
  created_at: Date;
  updated_at: Date;
}

export function toSchedule(row: ScheduleRow): Schedule {
  const nextRunAt = row.superseded?.[0] ? new Date(row.superseded[0].next) : row.next_run_at;
  return {
    id: row.id,
    workspaceId: toWorkspaceId(row.workspace_id),
    handler: row.handler,
    owner: { type: row.owner_type, id: row.owner_id },
    key: row.key || null,
    timing: row.timing,
    payload: row.payload,
    ...row.policies,
    limit: row.run_limit,
    jitter: row.jitter_ms,
    state: row.paused_at ? 'paused' : nextRunAt ? 'active' : 'finished',
    nextRunAt,
    lastDueAt: row.last_due_at,
    consecutiveFailures: row.failed_run_ids?.length ?? 0,
    pause: row.paused_at && { at: row.paused_at, cause: row.pause_cause ?? 'manual', reason: row.pause_reason },
    createdAt: row.created_at,
    updatedAt: row.updated_at,
  };
}

/** How much later than its occurrences a schedule runs. The end of an id is random. */
export function jitterOffset({ id, jitter_ms }: Pick<ScheduleRow, 'id' | 'jitter_ms'>): number {
  return jitter_ms === 0 ? 0 : parseInt(id.slice(-12), 16) % jitter_ms;
}
