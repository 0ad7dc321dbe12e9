import { setTimeout as pause } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock, describeError, SECOND } from '#foundation';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Gates } from '../dispatch/gates.js';
import { HandlerRegistry } from '../handlers/handler-registry.js';
import { isSweep, type HandlerDefinition } from '../handlers/run-handler.js';
import { EngineSettings } from '../options.js';
import type { RunMessage } from '../queues/transport.js';
import { ENGINE } from '../scopes.js';
import { Batcher } from './batcher.js';
import { Capacities } from './capacities.js';
import type { Patience } from './capacity.js';
import { ShuttingDown } from './cutoff.js';
import type { Ending } from './ending.js';
import { Leases, payloadOf, type LeasedRun } from './leases.js';
import { unpublish } from './leases.sql.js';
import { Outcomes } from './outcomes.js';
import { SteppedRunner } from './stepped-runner.js';
import { Suspects } from './suspects.js';
import { TransactionalRunner } from './transactional-runner.js';

/** How long a message may keep its place in the processor. What has not started by then waits for another turn. */
const PATIENCE = SECOND;

const LOCK_WAIT = 100;

/** Takes run messages, leases their runs and has them executed. */
@Injectable()
export class Executor {
  private readonly logger = new Logger(Executor.name);
  private readonly going = new Map<Promise<void>, Patience>();
  private readonly starting = new Map<HandlerDefinition, Batcher<string, LeasedRun | undefined>>();
  private draining = false;

  constructor(
    private readonly settings: EngineSettings,
    private readonly clock: Clock,
    private readonly doors: Doors,
    private readonly registry: HandlerRegistry,
    private readonly capacities: Capacities,
    private readonly leases: Leases,
    private readonly outcomes: Outcomes,
    private readonly suspects: Suspects,
    private readonly transactional: TransactionalRunner,
    private readonly stepped: SteppedRunner,
    private readonly dispatcher: Dispatcher,
    private readonly gates: Gates,
  ) {}

  /** Resolves when the processor may take another message. Slow runs go on after that, under their lease. */
  accept(message: RunMessage): Promise<void> {
    if (message.more) void this.dispatcher.topUp(message.lane);
    const patience = { over: false };
    return new Promise((makeRoom) => {
      const timer = setTimeout(() => {
        // The test kit has no other work to make room for, and must not depend on the machine's speed.
        if (this.settings.runsTimers) this.losePatience([patience]);
        makeRoom();
      }, PATIENCE).unref();
      const work = this.execute(message, patience, makeRoom)
        .catch((error: unknown) =>
          this.logger.warn(`Runs of ${message.handler} will be published again: ${describeError(error)}`),
        )
        .finally(() => {
          clearTimeout(timer);
          this.going.delete(work);
          makeRoom();
        });
      this.going.set(work, patience);
    });
  }

  async idle(): Promise<void> {
    while (this.going.size > 0) await Promise.all(this.going.keys());
  }

  /** Starts nothing more, waits for what is going, and at the deadline hands that back at no cost in attempts. */
  async drain(): Promise<void> {
    this.draining = true;
    this.losePatience([...this.going.values()]);
    await this.idleWithin(this.settings.drainTimeout);
    for (let tries = 0; tries < 10 && this.going.size > 0; tries++) {
      for (const run of this.leases.runs) run.abort?.(new ShuttingDown());
      await this.idleWithin(300);
    }
    this.outcomes.abandon();
  }

  private async execute(message: RunMessage, patience: Patience, onAllStarted: () => void): Promise<void> {
    const handler = this.registry.find(message.handler);
    const ids = message.runs.flatMap(([, runIds]) => runIds);
    if (this.draining) return this.handBack(ids, 'timed');
    // A worker that has the handler takes them from its gate.
    if (!handler) return this.handBack(ids, 'gated');
    if ('perform' in handler.instance) return this.executeStepped(handler, message, patience, onAllStarted);

    const runs = await this.start(handler, ids);
    const turnedAway: Promise<void>[] = [];
    const fit = runs.filter((run) => {
      const ending = this.prepare(run);
      if (ending) turnedAway.push(this.outcomes.ended([run], ending));
      return !ending;
    });
    await Promise.all([...turnedAway, this.transactional.execute(fit, patience)]);
  }

  /** A stepped run may be slow, so it is leased only once it has capacity. */
  private async executeStepped(
    handler: HandlerDefinition,
    message: RunMessage,
    patience: Patience,
    onAllStarted: () => void,
  ): Promise<void> {
    const unstarted: string[] = [];
    const going: Promise<void>[] = [];
    const start = async (workspaceId: string, id: string): Promise<void> => {
      const permit = isSweep(handler)
        ? (): void => undefined
        : await this.capacities.steppedRuns.acquire({ workspaceId, handler: handler.name }, patience);
      if (!permit) return void unstarted.push(id);
      const run = await this.startOne(handler, id).catch(() => void unstarted.push(id));
      if (!run) return permit();
      const ending = this.prepare(run);
      const attempt = ending
        ? this.outcomes.ended([run], ending)
        : this.suspects.isolate(run, patience, () => this.stepped.execute(run, permit));
      going.push(attempt.finally(permit));
    };
    await Promise.all(message.runs.flatMap(([workspaceId, ids]) => ids.map((id) => start(workspaceId, id))));
    onAllStarted();
    try {
      if (unstarted.length > 0) await this.handBack(unstarted, 'timed');
    } finally {
      await Promise.all(going);
    }
  }

  private async start(handler: HandlerDefinition, ids: string[]): Promise<LeasedRun[]> {
    const runs = await this.leases.start(handler, ids);
    if (runs.length === ids.length) return runs;
    this.gates.wake();
    // A run that was locked for a moment should not have to wait until its message is taken for lost.
    const started = new Set(runs.map(({ id }) => id));
    const giveAnotherTurn = (): void => {
      if (!this.draining)
        this.handBack(
          ids.filter((id) => !started.has(id)),
          'timed',
        ).catch(() => undefined);
    };
    if (this.settings.runsTimers) setTimeout(giveAnotherTurn, LOCK_WAIT).unref();
    return runs;
  }

  private startOne(handler: HandlerDefinition, id: string): Promise<LeasedRun | undefined> {
    let batcher = this.starting.get(handler);
    if (!batcher) {
      batcher = new Batcher(async (ids: string[]) => {
        const started = new Map((await this.start(handler, ids)).map((run) => [run.id, run]));
        // Two messages may name one run: only the first gets it.
        return ids.map((wanted) => {
          const run = started.get(wanted);
          started.delete(wanted);
          return run;
        });
      });
      this.starting.set(handler, batcher);
    }
    return batcher.add(id);
  }

  /** Gives the run its checked payload, or answers why it must not be executed. */
  private prepare(run: LeasedRun): Ending | undefined {
    const { expiresAfter } = run.policies && 'expiresAfter' in run.policies ? run.policies : run.handler.policies;
    const lateness = run.startedAt.getTime() - run.due_at.getTime() - run.jitter_offset;
    if (expiresAfter && run.origin === 'timing' && !run.tried && lateness > expiresAfter) return { kind: 'expired' };
    try {
      run.unusedPayload = payloadOf(run);
      return undefined;
    } catch (error) {
      return { kind: 'invalid', error: describeError(error) };
    }
  }

  private async handBack(ids: string[], stage: 'gated' | 'timed'): Promise<void> {
    await this.doors.through(ENGINE, (tx) => unpublish(tx, ids, stage, this.clock.now()));
    if (stage === 'timed') this.dispatcher.wake();
  }

  private losePatience(patiences: Patience[]): void {
    for (const patience of patiences) patience.over = true;
    this.capacities.dropImpatient();
  }

  private async idleWithin(ms: number): Promise<void> {
    const done = new AbortController();
    await Promise.race([this.idle(), pause(ms, undefined, { signal: done.signal })]);
    done.abort();
  }
}
