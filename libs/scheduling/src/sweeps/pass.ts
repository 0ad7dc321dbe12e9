import type { EntityManager } from 'typeorm';
import type { Duration } from '#foundation';

/** A SELECT with no ORDER BY or LIMIT of its own. It runs behind the discovery door. */
export interface CandidateQuery {
  sql: string;
  parameters?: unknown[];
}

export interface Discovery {
  /** When the pass started. */
  now: Date;
}

/** Some of one workspace's candidates. */
export interface Candidates {
  workspaceId: string;
  ids: string[];
  now: Date;
  /** Aborts at the timeout, and when the worker loses the sweep. */
  signal: AbortSignal;
  /** Leaves records for a later run, or until `delay` has passed. It never counts toward quarantine. */
  defer: (ids: string | string[], delay?: Duration) => void;
}

export interface PassPreparation extends Candidates {
  /** A transaction in the workspace that can only read. */
  read: <Result>(work: (tx: EntityManager) => Promise<Result>) => Promise<Result>;
}

export interface PassBatch<Prepared = undefined> extends Candidates {
  tx: EntityManager;
  /** What `prepare` returned. It may cover more records than `ids`. */
  prepared: Prepared;
}

export interface PassOptions {
  /** How long it goes on taking pages in one run. Default 20 seconds. */
  budget?: Duration;
  /** For each call of `discover`, `prepare` and `apply`. Default 10 seconds, or 30 with `prepare`. */
  timeout?: Duration;
  /** The most records in a workspace's turn. Default 1,000, or 25 with `prepare`. */
  pageSize?: number;
  /** How many failures quarantine a record. Default 5. */
  attempts?: number;
  /** A failed record's wait doubles from `first` up to `max`. Default one minute, up to an hour. */
  backoff?: { first: Duration; max?: Duration };
}

/** Discovers records across workspaces, and applies within each. */
export interface Pass<Prepared = undefined> {
  readonly name: string;
  readonly options?: PassOptions;
  /** Yields `workspace_id` and `id`. */
  discover: (discovery: Discovery) => CandidateQuery | Promise<CandidateQuery>;
  /** Runs before the transaction and holds no connection, so it may talk to the outside. */
  prepare?(preparation: PassPreparation): Promise<Prepared>;
  /** Checks the condition again as it writes. Answers how many records it changed. */
  apply(batch: PassBatch<Prepared>): Promise<number>;
}

export interface AtomicTurn {
  tx: EntityManager;
  workspaceId: string;
  /** When the pass started: the same for every workspace. */
  now: Date;
  signal: AbortSignal;
}

/** Enters each workspace in turn within one transaction. Any failure rolls all of it back. */
export interface AtomicPass {
  readonly name: string;
  /** The timeout is for the whole pass. Default 10 minutes. */
  readonly options?: Pick<PassOptions, 'timeout'>;
  /** Yields `workspace_id`. Without it, the pass enters every workspace. */
  discover?: (discovery: Discovery) => CandidateQuery | Promise<CandidateQuery>;
  /** Answers how many records it changed. A dry run calls it too, and rolls back. */
  applyAtomically: (turn: AtomicTurn) => Promise<number>;
}

export interface SystemBatch {
  tx: EntityManager;
  /** When the pass started. */
  now: Date;
  /** The `next` of the batch before, or null for the first. */
  after: string | null;
}

/** Upkeep of tables behind the system door, in one transaction a batch. */
export interface SystemPass {
  readonly name: string;
  readonly options?: Pick<PassOptions, 'budget' | 'timeout'>;
  /** Called until `next` is null or the budget is spent. A dry run calls it once, and rolls back. */
  applyBatch: (batch: SystemBatch) => Promise<{ changed: number; next: string | null }>;
}

export type AnyPass = Pass<unknown> | AtomicPass | SystemPass;

export type PassClass = abstract new (...dependencies: never[]) => AnyPass;
