import type { Owner, RunOrigin } from '../handlers/handler.js';
import type { Policies } from '../handlers/policies.js';
import { toWorkspaceId } from '../scopes.js';

export const RUN_STATES = ['queued', 'running', 'succeeded', 'failed', 'skipped', 'cancelled'] as const;
export type RunState = (typeof RUN_STATES)[number];

/** The migration says what each stage of `queued` waits for. */
export const QUEUED_STAGES = ['parked', 'timed', 'gated', 'published'] as const;
export type Stage = (typeof QUEUED_STAGES)[number] | Exclude<RunState, 'queued'>;

export interface Attempt<Instant = Date> {
  /** Only `failed` spends one of the run's attempts. */
  outcome: 'running' | 'succeeded' | 'failed' | 'snoozed' | 'lost' | 'interrupted' | 'cancelled';
  startedAt: Instant;
  finishedAt: Instant | null;
  error: string | null;
  stack?: string;
  worker: string | null;
  appVersion: string | null;
}

export interface RunRecord {
  id: string;
  scheduleId: string;
  workspaceId: string | null;
  handler: string;
  owner: Owner;
  origin: RunOrigin;
  dueAt: Date;
  state: RunState;
  /** Why it failed, was skipped or cancelled, or waits for another attempt. */
  reason: string | null;
  /** When its latest attempt started. */
  startedAt: Date | null;
  finishedAt: Date | null;
  nextAttemptAt: Date | null;
  dismissedAt: Date | null;
  /** Set when this record stands for every occurrence from `dueAt` up to, and not including, this instant. */
  skippedUntil: Date | null;
  /** The latest fifty, oldest first. */
  attempts: Attempt[];
  payload: unknown;
  progress: unknown;
  result: unknown;
}

export interface RunRow {
  id: string;
  schedule_id: string;
  workspace_id: string;
  handler: string;
  owner_type: string;
  owner_id: string;
  origin: RunOrigin;
  due_at: Date;
  jitter_offset: number;
  stage: Stage;
  wake_at: Date | null;
  not_before: Date | null;
  started_at: Date | null;
  finished_at: Date | null;
  closed_at: Date | null;
  lease_id: string | null;
  failures: number;
  losses: number;
  alone: boolean;
  forced: boolean;
  payload: unknown;
  policies: Partial<Policies> | null;
  worker: string | null;
  app_version: string | null;
  ended_attempts: Attempt<string>[] | null;
  invalid_since: Date | null;
  reason: string | null;
  skipped_until: Date | null;
  progress: unknown;
  result: unknown;
}

export function stateOf(stage: Stage): RunState {
  return (QUEUED_STAGES as readonly string[]).includes(stage) ? 'queued' : (stage as RunState);
}

export function toRunRecord(row: RunRow): RunRecord {
  return {
    id: row.id,
    scheduleId: row.schedule_id,
    workspaceId: toWorkspaceId(row.workspace_id),
    handler: row.handler,
    owner: { type: row.owner_type, id: row.owner_id },
    origin: row.origin,
    dueAt: row.due_at,
    state: stateOf(row.stage),
    reason: row.reason,
    startedAt: row.started_at,
    finishedAt: row.finished_at,
    nextAttemptAt: row.stage === 'timed' ? row.wake_at : null,
    dismissedAt: row.stage === 'failed' ? row.closed_at : null,
    skippedUntil: row.skipped_until,
    attempts: attemptsOf(row),
    payload: row.payload,
    progress: row.progress,
    result: row.result,
  };
}

/** The attempt that is going, or that closed the run without an error, is kept in the run's own columns. */
function attemptsOf(row: RunRow): Attempt[] {
  const ended = (row.ended_attempts ?? []).map((attempt) => ({
    ...attempt,
    startedAt: new Date(attempt.startedAt),
    finishedAt: attempt.finishedAt === null ? null : new Date(attempt.finishedAt),
  }));
  if (row.worker === null || row.started_at === null) return ended;
  const outcome = row.stage as Attempt['outcome'];
  return [
    ...ended,
    {
      outcome,
      startedAt: row.started_at,
      finishedAt: row.finished_at,
      error: null,
      worker: row.worker,
      appVersion: row.app_version,
    },
  ];
}
