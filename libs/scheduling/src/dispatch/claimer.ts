import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { describeError } from '#foundation';
import type { Policies } from '../handlers/policies.js';
import { PolicyBook } from '../handlers/policy-book.js';
import { RUNS_PER_MESSAGE } from '../queues/transport.js';
import { pauseSchedules, type Pause } from '../schedules/lifecycle.js';
import { awaitRuns, lockDueSchedules, releaseParked, storePlans, unfinishedRuns } from './claim.sql.js';
import type { NewRun, Release, UnfinishedRuns } from './claim.sql.js';
import type { Turn } from './due-work.sql.js';
import { emptyPlan, planSchedule, type ClaimedSchedule, type Plan, type Standing } from './plan.js';

const MAX_NEW_ROWS = 5000;

/** Planning holds up the process, so after this many milliseconds the rest is left to the next claim. */
const MAX_PLANNING = 40;

/** Turns due schedules into runs. Claiming an occurrence and advancing its schedule are one transaction. */
@Injectable()
export class Claimer {
  constructor(private readonly policyBook: PolicyBook) {}

  async claim(tx: EntityManager, turns: Turn[], now: Date): Promise<{ claimed: number; runs: NewRun[] }> {
    const schedules = await lockDueSchedules(tx, turns, now);
    if (schedules.length === 0) return { claimed: 0, runs: [] };
    const policiesOf = await this.policyBook.read(tx, schedules);
    const unfinished = new Map(
      (
        await unfinishedRuns(
          tx,
          schedules.map(({ id }) => id),
        )
      ).map((runs) => [runs.schedule_id, runs]),
    );
    const releases = schedules.flatMap((schedule) =>
      toRelease(schedule, policiesOf(schedule), unfinished.get(schedule.id)),
    );
    const released = await releaseParked(tx, releases, now);

    const plans = new Map<ClaimedSchedule, Plan>();
    const awaiting: string[] = [];
    const broken: Pause[] = [];
    const maxRuns = Math.ceil(RUNS_PER_MESSAGE / schedules.length);
    const deadline = performance.now() + MAX_PLANNING;
    let newRows = 0;
    for (const schedule of schedules) {
      const policies = policiesOf(schedule);
      const runs = unfinished.get(schedule.id);
      const standing: Standing = {
        busySince: runs?.busy_since?.getTime() ?? (released.has(schedule.id) ? now.getTime() : null),
        blocked: isBlocked(policies, runs),
      };
      let plan = emptyPlan(schedule);
      try {
        if (!schedule.paused_at) plan = planSchedule(schedule, policies, standing, now.getTime(), maxRuns);
      } catch (error) {
        broken.push({
          schedule,
          cause: 'invalid',
          reason: `Its next occurrence cannot be worked out: ${describeError(error)}`,
        });
      }
      plans.set(schedule, plan);
      const busy = standing.busySince !== null || plan.runsMade > schedule.runs_made;
      if (busy && (plan.waits || runs?.parked || schedule.failed_run_ids)) awaiting.push(schedule.id);
      newRows += plan.occurrences.length;
      if (newRows >= MAX_NEW_ROWS || performance.now() > deadline) break;
    }

    const runs = await storePlans(tx, plans, now);
    await awaitRuns(tx, awaiting, now);
    await pauseSchedules(tx, broken, now);
    return { claimed: plans.size, runs };
  }
}

function isBlocked(policies: Policies, runs: UnfinishedRuns | undefined): boolean {
  return policies.onFailure === 'block' && runs?.failed === true;
}

function toRelease(schedule: ClaimedSchedule, policies: Policies, runs: UnfinishedRuns | undefined): Release[] {
  const together = policies.overlap === 'allow';
  if (!runs?.parked || (runs.busy_since && !together)) return [];
  return [
    {
      id: schedule.id,
      count: together ? null : 1,
      paused: schedule.paused_at !== null,
      blocked: isBlocked(policies, runs),
    },
  ];
}
