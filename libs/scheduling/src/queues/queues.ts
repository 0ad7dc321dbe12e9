import { InjectQueue } from '@nestjs/bullmq';
import { Injectable, Logger, type BeforeApplicationShutdown } from '@nestjs/common';
import type { Queue } from 'bullmq';
import { describeError, SECOND } from '#foundation';
import { Transport, WINDOW, type Room, type RunMessage } from './transport.js';

export const DISPATCH_QUEUE = 'tickwork-dispatch';
export const RUNS_QUEUE = 'tickwork-runs';
export const SWEEPS_QUEUE = 'tickwork-sweeps';

const REDIS_TIMEOUT = 2 * SECOND;

// Run messages take BullMQ's own ids, so that a remembered id can never swallow one.
const MESSAGE_OPTIONS = { removeOnComplete: 20, removeOnFail: 20 };

/** BullMQ refuses an id that is all digits or holds a colon. */
export function jobId(kind: string, of: string | number): string {
  return `${kind}-${of}`.replaceAll(':', '-');
}

/** The three BullMQ queues. */
@Injectable()
export class Queues extends Transport implements BeforeApplicationShutdown {
  private readonly logger = new Logger(Queues.name);
  private unanswered?: Promise<unknown>;
  private lastComplaint = -Infinity;

  constructor(
    @InjectQueue(DISPATCH_QUEUE) private readonly dispatch: Queue,
    @InjectQueue(RUNS_QUEUE) private readonly runs: Queue<RunMessage>,
    @InjectQueue(SWEEPS_QUEUE) private readonly sweeps: Queue<RunMessage>,
  ) {
    super();
    for (const queue of this.all) queue.on('error', this.complain);
  }

  get all(): Queue[] {
    return [this.dispatch, this.runs, this.sweeps];
  }

  /** A polite close would wait for Redis to come back. By now no message is on its way. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all(this.all.map((queue) => queue.getBackend().close(true)));
  }

  isReachable(): Promise<boolean> {
    return this.promptly(() => this.dispatch.isPaused()).then(
      () => true,
      () => false,
    );
  }

  /** Finished ticks are remembered for a while, so that a worker whose timer fires later adds nothing. */
  async enqueueTick(tick: number): Promise<void> {
    await this.promptly(() => this.dispatch.add('dispatch', {}, { ...MESSAGE_OPTIONS, jobId: jobId('tick', tick) }));
  }

  async room(): Promise<Room> {
    const [runs, sweeps] = await this.promptly(() =>
      Promise.all([this.runs.getJobCounts('waiting', 'prioritized'), this.sweeps.getJobCounts('waiting')]),
    );
    const left = (waiting = 0): number => Math.max(0, WINDOW - waiting);
    return { express: left(runs.waiting), bulk: left(runs.prioritized), sweeps: left(sweeps.waiting) };
  }

  async publish(messages: RunMessage[]): Promise<void> {
    // BullMQ serves jobs that have no priority first.
    const add = (message: RunMessage): Promise<unknown> =>
      (message.lane === 'sweeps' ? this.sweeps : this.runs).add(message.handler, message, {
        ...MESSAGE_OPTIONS,
        priority: message.lane === 'bulk' ? 1 : 0,
      });
    await this.promptly(() => Promise.all(messages.map(add)));
  }

  /** Every connection reports each failed reconnection, so most are left out. */
  readonly complain = (error: unknown): void => {
    if (performance.now() - this.lastComplaint < 10 * SECOND) return;
    this.lastComplaint = performance.now();
    this.logger.warn(`Redis: ${describeError(error)}. Due work waits in PostgreSQL`);
  };

  /** BullMQ waits for ever while Redis is down. This gives up, and lets no calls pile up behind the one that waits. */
  private promptly<Result>(call: () => Promise<Result>): Promise<Result> {
    if (this.unanswered) return Promise.reject(new Error('Redis does not answer'));
    return new Promise((resolve, reject) => {
      const answer = call();
      const timer = setTimeout(() => {
        this.unanswered = answer;
        reject(new Error('Redis does not answer'));
      }, REDIS_TIMEOUT).unref();
      void answer.then(resolve, reject).finally(() => {
        clearTimeout(timer);
        if (this.unanswered === answer) this.unanswered = undefined;
      });
    });
  }
}
