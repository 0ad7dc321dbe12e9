import type { RunRecord } from '../runs/run-record.js';
import type { Timing } from '../timings/index.js';

export interface PassReport {
  name: string;
  found: number;
  changed: number;
  failed: number;
  deferred: number;
  /** Why the pass as a whole failed. */
  error: string | null;
  /** The error of the last record that failed. */
  recordError: string | null;
  durationMs: number;
  /** Whether its budget ended before its work did. */
  moreLeft: boolean;
}

/** The result of a sweep's run. */
export interface SweepReport {
  passes: PassReport[];
}

export interface SweepRun extends RunRecord {
  /** The passes that have ended. */
  passes: PassReport[];
}

export interface SweepStatus {
  name: string;
  timing: Timing;
  /** The names of its passes, in order. */
  passes: string[];
  slot: string | null;
  /** Null until a worker has started with this sweep, or it has been run by hand. */
  scheduleId: string | null;
  paused: boolean;
  nextRunAt: Date | null;
  /** The latest run that started. */
  lastRun: SweepRun | null;
}

export interface PassPreview {
  name: string;
  found: number;
  /** The first 100 workspaces with work, and the first 100 ids of each. Only an ordinary pass knows ids. */
  workspaces: { workspaceId: string; found: number; ids: string[] }[];
  /** Whether there is more than a dry run counts. */
  moreLeft: boolean;
  error: string | null;
}

export interface SweepPreview {
  passes: PassPreview[];
}

export interface QuarantinedRecord {
  /** Names this entry, for `Sweeps.release`. */
  id: string;
  sweep: string;
  pass: string;
  workspaceId: string;
  recordId: string;
  failures: number;
  error: string;
  quarantinedAt: Date;
}

export interface QuarantineFilter {
  id?: string;
  pass?: string;
  workspaceId?: string;
  recordId?: string;
}

export function emptyReport(name: string): PassReport {
  const counts = { found: 0, changed: 0, failed: 0, deferred: 0 };
  return { name, ...counts, error: null, recordError: null, durationMs: 0, moreLeft: false };
}

/** A run that failed, or is still going, has its report as its progress. */
export function toSweepRun(run: RunRecord): SweepRun {
  return { ...run, passes: ((run.result ?? run.progress) as SweepReport | null)?.passes ?? [] };
}
