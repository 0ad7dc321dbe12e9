import type { Provider } from '@nestjs/common';
import { Claimer } from './dispatch/claimer.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import { Gates } from './dispatch/gates.js';
import { Admission } from './execution/admission.js';
import { Capacities } from './execution/capacities.js';
import { Executor } from './execution/executor.js';
import { Leases } from './execution/leases.js';
import { Outcomes } from './execution/outcomes.js';
import { Recovery } from './execution/recovery.js';
import { Settlement } from './execution/settlement.js';
import { SteppedRunner } from './execution/stepped-runner.js';
import { Suspects } from './execution/suspects.js';
import { TransactionalRunner } from './execution/transactional-runner.js';
import { Declarations } from './handlers/declarations.js';
import { HandlerRegistry } from './handlers/handler-registry.js';
import { Handlers } from './handlers/handlers.js';
import { PolicyBook } from './handlers/policy-book.js';
import { noticeProviders } from './notices/notice-providers.js';
import { Notices } from './notices/notices.js';
import { RunEvents } from './runs/run-events.js';
import { Runs } from './runs/runs.js';
import { Schedules } from './schedules/schedules.js';
import { sweepProviders } from './sweeps/sweep-providers.js';
import { Sweeps } from './sweeps/sweeps.js';
import { TickJobs } from './ticks/tick-jobs.js';

/** What other modules can inject. */
export const services = [Schedules, Runs, Handlers, Sweeps, Notices, RunEvents, HandlerRegistry];

/** What every process has. */
export const commonProviders: Provider[] = [...services, Declarations, ...sweepProviders, ...noticeProviders];

/** What dispatches and executes, whatever carries the messages. */
export const workerProviders: Provider[] = [
  ...[PolicyBook, Claimer, Dispatcher, Gates, TickJobs],
  ...[
    Admission,
    Capacities,
    Leases,
    Settlement,
    Outcomes,
    Recovery,
    Suspects,
    TransactionalRunner,
    SteppedRunner,
    Executor,
  ],
];
