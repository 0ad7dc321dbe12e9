import type { EntityManager } from 'typeorm';

/** The business record that a schedule belongs to. */
export interface Owner {
  type: string;
  id: string;
}

export type RunOrigin = 'timing' | 'trigger' | 'backfill';

export interface RunDetails<Payload = unknown> {
  id: string;
  scheduleId: string;
  /** Null for the system's own schedules. */
  workspaceId: string | null;
  owner: Owner;
  /** The occurrence, whatever the time is now. */
  dueAt: Date;
  origin: RunOrigin;
  /** From 1. Only failures move it on. */
  attempt: number;
  payload: Payload;
}

export interface Run<Payload = unknown> extends RunDetails<Payload> {
  /** Commits together with the run's success, so what it writes happens exactly once. */
  tx: EntityManager;
  /** Aborts at the timeout, on cancel, and when the worker loses the run. */
  signal: AbortSignal;
}

/** Runs of one workspace, in one transaction. */
export interface RunBatch<Payload = unknown> {
  tx: EntityManager;
  workspaceId: string | null;
  runs: RunDetails<Payload>[];
  signal: AbortSignal;
}

export interface StepOptions {
  /** Never call the step twice: if it throws or is cut off, the run fails for good. */
  atMostOnce?: boolean;
}

export interface SteppedRun<Payload = unknown> extends RunDetails<Payload> {
  signal: AbortSignal;
  /** Stores the step's result as JSON. A later attempt gets that result and does not call the step again. */
  step: <Result>(
    name: string,
    work: (step: { idempotencyKey: string }) => Result | Promise<Result>,
    options?: StepOptions,
  ) => Promise<Result>;
  /** A transaction in the run's workspace that can only read. */
  read: <Result>(work: (tx: EntityManager) => Promise<Result>) => Promise<Result>;
  /** A transaction that commits only while this worker holds the run. A later attempt may do it again. */
  checkpoint: <Result>(work: (tx: EntityManager) => Promise<Result>) => Promise<Result>;
  /** The closing transaction, which also marks the run done. What `work` returns is the run's result. */
  commit: <Result>(work: (tx: EntityManager) => Promise<Result>) => Promise<Result>;
  progress: (value: unknown) => Promise<void>;
}

/** Quick database work. What it returns is stored as the run's result. */
export interface TransactionalHandler<Payload = unknown> {
  handle: (run: Run<Payload>) => unknown;
}

/** Set-based database work. It may return an array with a result for each run. */
export interface BatchHandler<Payload = unknown> {
  handleBatch: (batch: RunBatch<Payload>) => unknown;
}

/** Work that talks to the outside, and holds no connection while it does. */
export interface SteppedHandler<Payload = unknown> {
  perform: (run: SteppedRun<Payload>) => unknown;
}

export type Handler<Payload = never> = TransactionalHandler<Payload> | BatchHandler<Payload> | SteppedHandler<Payload>;

export type HandlerClass<Instance = Handler> = abstract new (...dependencies: never[]) => Instance;

export type PayloadOf<Instance> =
  Instance extends TransactionalHandler<infer Payload>
    ? Payload
    : Instance extends BatchHandler<infer Payload>
      ? Payload
      : Instance extends SteppedHandler<infer Payload>
        ? Payload
        : never;
