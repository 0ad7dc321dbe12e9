import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Doors } from 'tickwork/tenancy';
import { chunks, Clock, groupBy } from '#foundation';
import { EngineSettings } from '../options.js';
import { RUNS_PER_MESSAGE, Transport, WINDOW, type Lane, type Room, type RunMessage } from '../queues/transport.js';
import { RunEvents } from '../runs/run-events.js';
import { ENGINE, toWorkspaceId } from '../scopes.js';
import { Chore } from './chore.js';
import { Claimer } from './claimer.js';
import {
  dueGroups,
  nextWake,
  takeDueRuns,
  type DueGroup,
  type DueTable,
  type ReadyRun,
  type Turn,
} from './due-work.sql.js';
import { Rotation, type Turns } from './rotation.js';

/** Moves due work from PostgreSQL into the queues, a workspace's turn at a time, as far as their window allows. */
@Injectable()
export class Dispatcher extends Chore {
  private readonly rotations = {} as Record<DueTable, Rotation>;
  private readonly tables: DueTable[] = ['schedules', 'runs'];

  constructor(
    clock: Clock,
    settings: EngineSettings,
    private readonly doors: Doors,
    private readonly transport: Transport,
    private readonly claimer: Claimer,
    private readonly events: RunEvents,
  ) {
    super(clock, settings);
    for (const table of this.tables) this.rotations[table] = new Rotation(settings.runsTimers ? 5 * settings.tick : 0);
  }

  async round(): Promise<Date | null> {
    const rotations = Object.values(this.rotations);
    for (const rotation of rotations) rotation.beginRound();
    while (!this.stopped) {
      // Asked first, so that nothing is claimed while Redis is down.
      const room = await this.transport.room();
      const now = this.clock.now();
      const { pages, soon } = await this.survey(now);
      let moved = 0;
      for (const table of this.tables) {
        const count = await this.serve(table, this.rotations[table].pick(pages[table], room, now), room, now);
        this.rotations[table].noteMoved(count);
        moved += count;
      }
      // Neither new occurrences nor retries may always come second.
      if (moved > 0) this.tables.reverse();
      else if (room.express === 0 || rotations.every(({ isDry }) => isDry)) {
        return soon === undefined ? this.doors.through(ENGINE, (tx) => this.nextWake(tx, now)) : soon;
      }
    }
    return null;
  }

  /** Refills a lane once it is half empty, which keeps claims large. */
  async topUp(lane: Lane): Promise<void> {
    const room = await this.transport.room().catch(() => null);
    if (room && room[lane] >= WINDOW / 2) this.wake();
  }

  /** With nothing due, the round is about to end, and `soon` spares it a transaction. */
  private survey(now: Date): Promise<{ pages: Record<DueTable, DueGroup[]>; soon?: Date | null }> {
    return this.doors.through(ENGINE, async (tx) => {
      const pageOf = (table: DueTable): Promise<DueGroup[]> =>
        dueGroups(tx, table, this.rotations[table].pageStart(now), now);
      const [schedules, runs] = await Promise.all([pageOf('schedules'), pageOf('runs')]);
      const idle = schedules.length + runs.length === 0;
      return { pages: { schedules, runs }, soon: idle ? await this.nextWake(tx, now) : undefined };
    });
  }

  private nextWake(tx: EntityManager, now: Date): Promise<Date | null> {
    return nextWake(tx, now, new Date(now.getTime() + 2 * this.settings.tick));
  }

  private async serve(table: DueTable, { claims, lanes, more }: Turns, room: Room, now: Date): Promise<number> {
    let total = 0;
    const served = await Promise.allSettled(
      claims.map(async (turns) => {
        const { moved, ready } = await this.take(table, turns, now);
        total += moved;
        const messages = toMessages(ready, lanes, more);
        for (const { lane } of messages) room[lane] = Math.max(0, room[lane] - 1);
        if (messages.length > 0) await this.transport.publish(messages);
      }),
    );
    for (const claim of served) if (claim.status === 'rejected') throw claim.reason;
    return total;
  }

  private async take(table: DueTable, turns: Turn[], now: Date): Promise<{ moved: number; ready: ReadyRun[] }> {
    if (table === 'runs') {
      const ready = await this.doors.through(ENGINE, (tx) => takeDueRuns(tx, turns, now));
      return { moved: ready.length, ready };
    }
    const { claimed, runs } = await this.doors.through(ENGINE, (tx) => this.claimer.claim(tx, turns, now));
    for (const { id, workspace_id, handler, skipped } of runs) {
      if (!skipped) continue;
      this.events.emit({
        ...{
          runId: id,
          scheduleId: skipped.scheduleId,
          workspaceId: toWorkspaceId(workspace_id),
          handler,
          first: false,
        },
        ...{ outcome: 'skipped', state: 'skipped', dueAt: new Date(skipped.dueAt), startedAt: null, finishedAt: now },
      });
    }
    return { moved: claimed, ready: runs.filter((run) => !run.skipped) };
  }
}

function toMessages(ready: ReadyRun[], lanes: Map<string, Lane>, more: boolean): RunMessage[] {
  const messages: RunMessage[] = [];
  for (const [lane, inLane] of groupBy(ready, (run) => lanes.get(run.workspace_id) ?? 'bulk')) {
    for (const [handler, ofHandler] of groupBy(inLane, (run) => run.handler)) {
      const byWorkspace = [...groupBy(ofHandler, (run) => run.workspace_id).values()].flat();
      for (const chunk of chunks(byWorkspace, RUNS_PER_MESSAGE)) {
        const groups = [...groupBy(chunk, (run) => run.workspace_id)];
        messages.push({
          handler,
          lane,
          more,
          runs: groups.map(([workspaceId, runs]) => [workspaceId, runs.map(({ id }) => id)]),
        });
      }
    }
  }
  return messages;
}
