import { OnWorkerEvent, Processor, WorkerHost } from '@nestjs/bullmq';
import { Inject } from '@nestjs/common';
import type { Job } from 'bullmq';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Executor } from '../execution/executor.js';
import { DISPATCH_QUEUE, Queues, RUNS_QUEUE, SWEEPS_QUEUE } from './queues.js';
import type { RunMessage } from './transport.js';

// They start only once the handlers are known.
const OPTIONS = { autorun: false, concurrency: 8 };

/** Listens from the moment that its connection is made: BullMQ prints an error that nobody hears to the console. */
abstract class QueueProcessor extends WorkerHost {
  @Inject(Queues) private readonly queues!: Queues;

  @OnWorkerEvent('error')
  onError(error: Error): void {
    this.queues.complain(error);
  }
}

@Processor(DISPATCH_QUEUE, OPTIONS)
export class DispatchProcessor extends QueueProcessor {
  constructor(private readonly dispatcher: Dispatcher) {
    super();
  }

  async process(): Promise<void> {
    // Not awaited: ticks must not pile up behind a slow database.
    this.dispatcher.wake();
  }
}

@Processor(RUNS_QUEUE, OPTIONS)
export class RunsProcessor extends QueueProcessor {
  constructor(private readonly executor: Executor) {
    super();
  }

  process(job: Job<RunMessage>): Promise<void> {
    return this.executor.accept(job.data);
  }
}

@Processor(SWEEPS_QUEUE, OPTIONS)
export class SweepsProcessor extends RunsProcessor {}
