import { setTimeout as pause } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Doors, isDatabaseFault } from 'tickwork/tenancy';
import { Clock, describeError } from '#foundation';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Gates } from '../dispatch/gates.js';
import { liftHolds } from '../handlers/holds.js';
import { RunEvents } from '../runs/run-events.js';
import { ENGINE, toWorkspaceId } from '../scopes.js';
import { Batcher } from './batcher.js';
import { Breaker } from './breaker.js';
import { duringOutage, isLockConflict, type Ending } from './ending.js';
import { Leases, type LeasedRun } from './leases.js';
import { Settlement, type Ended } from './settlement.js';

const LONGEST_RETRY_WAIT = 1000;

/** All that follows the end of an attempt in this worker. */
@Injectable()
export class Outcomes {
  private readonly logger = new Logger('Runs');
  private readonly breaker = new Breaker();
  private readonly settling = new Batcher((ended: Ended[]) => this.settleBatch(ended));
  private abandoned = false;

  constructor(
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly leases: Leases,
    private readonly settlement: Settlement,
    private readonly events: RunEvents,
    private readonly dispatcher: Dispatcher,
    private readonly gates: Gates,
  ) {}

  /** Runs of one handler have committed. */
  async succeeded(runs: LeasedRun[], wokeSchedule: boolean, finishedAt: Date): Promise<void> {
    const { handler, probe } = runs[0] as LeasedRun;
    this.breaker.succeeded(handler);
    for (const run of runs) {
      this.leases.release(run);
      this.events.emit({
        runId: run.id,
        scheduleId: run.schedule_id,
        workspaceId: toWorkspaceId(run.workspace_id),
        handler: handler.name,
        outcome: 'succeeded',
        state: 'succeeded',
        first: !run.tried,
        dueAt: run.due_at,
        startedAt: run.startedAt,
        finishedAt,
      });
    }
    // If this fails, the next probe lifts the hold.
    if (probe) await this.doors.through(ENGINE, (tx) => liftHolds(tx, handler.names, 'breaker')).catch(() => undefined);
    if (wokeSchedule) this.dispatcher.wake();
    if (probe || handler.limit) this.gates.wake();
  }

  /** Keeps trying for as long as PostgreSQL is away, so that its outage is not taken for the run's loss. */
  async ended(runs: LeasedRun[], ending: Ending): Promise<void> {
    await Promise.all(runs.map((run) => this.settle(run, this.weigh(run, ending))));
    if (runs.length > 0) this.dispatcher.wake();
    if (runs[0]?.handler.limit) this.gates.wake();
  }

  /** The worker is stopping: what is still unsettled is left to the recovery of its lease. */
  abandon(): void {
    this.abandoned = true;
  }

  private weigh(run: LeasedRun, ending: Ending): Ending {
    if (this.leases.sawOutageSince(run.startedAt.getTime())) return duringOutage(ending);
    // Retries would let a few workspaces with bad data trip it again and again.
    if (ending.kind !== 'failed' || ending.final || run.tried) return ending;
    if (!this.breaker.failed(run.handler, run.workspace_id, this.clock.now())) return ending;
    return {
      ...ending,
      tripsBreaker: `It failed in ${run.handler.breaker} workspaces in a row, last with: ${ending.error}`,
    };
  }

  private async settle(run: LeasedRun, ending: Ending): Promise<void> {
    const { id, lease_id, schedule_id } = run;
    if (ending.kind === 'failed' || ending.kind === 'lost') {
      const ids = { runId: id, scheduleId: schedule_id, workspaceId: toWorkspaceId(run.workspace_id) };
      this.logger.warn({
        message: `An attempt of ${run.handler.name} ${ending.kind === 'lost' ? 'was lost' : 'failed'}: ${ending.error}`,
        ...ids,
      });
    }
    for (let wait = 5; !this.abandoned; wait = Math.min(2 * wait, LONGEST_RETRY_WAIT)) {
      try {
        if (await this.settling.add({ id, lease_id, schedule_id, ending })) return this.leases.release(run);
      } catch (error) {
        if (!isDatabaseFault(error)) {
          this.logger.error(`The end of run ${id} could not be recorded: ${describeError(error)}`);
          break;
        }
        if (!isLockConflict(error)) ending = duringOutage(ending);
      }
      await pause(wait);
    }
    this.leases.forfeit(run);
  }

  private async settleBatch(ended: Ended[]): Promise<boolean[]> {
    const { busy, events } = await this.doors.through(ENGINE, (tx) =>
      this.settlement.settle(tx, ended, this.clock.now()),
    );
    for (const event of events) this.events.emit(event);
    return ended.map((run) => !busy.has(run));
  }
}
