import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import { RunEvents, type RunEvent } from 'tickwork/scheduling';
import { SECOND } from '#foundation';

const BUCKETS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600];

let processRegistry: Registry | undefined;

/** These watch the process for as long as it lives, so its apps share them. */
function processMetrics(): Registry {
  if (!processRegistry) collectDefaultMetrics({ register: (processRegistry = new Registry()), prefix: 'tickwork_' });
  return processRegistry;
}

/** Labels name handlers and never workspaces, so the number of series is bounded. */
@Injectable()
export class Metrics {
  private readonly registry = Registry.merge([processMetrics()]);

  private readonly lateness = new Histogram({
    name: 'tickwork_run_lateness_seconds',
    help: 'How long after its due time a run first started.',
    labelNames: ['handler'],
    buckets: BUCKETS,
    registers: [this.registry],
  });

  private readonly duration = new Histogram({
    name: 'tickwork_attempt_duration_seconds',
    help: 'How long an attempt took.',
    labelNames: ['handler'],
    buckets: BUCKETS,
    registers: [this.registry],
  });

  private readonly attempts = new Counter({
    name: 'tickwork_attempts_total',
    help: 'Attempts that ended, by outcome.',
    labelNames: ['handler', 'outcome'],
    registers: [this.registry],
  });

  private readonly runs = new Counter({
    name: 'tickwork_runs_total',
    help: 'Runs that ended, by their last state.',
    labelNames: ['handler', 'state'],
    registers: [this.registry],
  });

  constructor(events: RunEvents) {
    events.subscribe((event) => this.record(event));
  }

  text(): Promise<string> {
    return this.registry.metrics();
  }

  private record({ handler, outcome, state, first, dueAt, startedAt, finishedAt }: RunEvent): void {
    if (outcome !== 'skipped') this.attempts.inc({ handler, outcome });
    if (state !== 'queued' && state !== 'running') this.runs.inc({ handler, state });
    if (!startedAt) return;
    if (first) this.lateness.observe({ handler }, secondsBetween(dueAt, startedAt));
    this.duration.observe({ handler }, secondsBetween(startedAt, finishedAt));
  }
}

function secondsBetween(from: Date, to: Date): number {
  return Math.max(0, to.getTime() - from.getTime()) / SECOND;
}
