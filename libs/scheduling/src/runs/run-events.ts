import { Injectable, Logger } from '@nestjs/common';
import { describeError } from '#foundation';
import type { Attempt, RunState } from './run-record.js';

/** An attempt ended, or an occurrence was skipped, in this process. */
export interface RunEvent {
  runId: string;
  scheduleId: string;
  workspaceId: string | null;
  handler: string;
  outcome: Exclude<Attempt['outcome'], 'running'> | 'skipped';
  /** Where that left the run. */
  state: RunState;
  /** True for a run's first execution, whose start tells how late it was. */
  first: boolean;
  dueAt: Date;
  startedAt: Date | null;
  finishedAt: Date;
}

/** For metrics and logs. Events come after the commit, and are not stored. */
@Injectable()
export class RunEvents {
  private readonly logger = new Logger(RunEvents.name);
  private readonly listeners = new Set<(event: RunEvent) => void>();

  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: RunEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(event: RunEvent): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        this.logger.error(`A listener failed: ${describeError(error)}`);
      }
    }
  }
}
