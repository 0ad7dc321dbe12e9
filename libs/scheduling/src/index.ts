export { Clock, Conflict, InvalidInput, NotFound, Refusal, type Duration, type Page } from '#foundation';
export { Doors } from 'tickwork/tenancy';
export type {
  BatchHandler,
  Handler,
  HandlerClass,
  Owner,
  PayloadOf,
  Run,
  RunBatch,
  RunDetails,
  RunOrigin,
  StepOptions,
  SteppedHandler,
  SteppedRun,
  TransactionalHandler,
} from './handlers/handler.js';
export { Handlers, type HandlerStatus } from './handlers/handlers.js';
export type { Policies, PolicyOptions } from './handlers/policies.js';
export { RunHandler, type HandlerOptions } from './handlers/run-handler.js';
export { FinalFailure, RetryAfter, Snooze } from './handlers/signals.js';
export type { NoticeOptions } from './notices/notice-options.js';
export type { SchedulingOptions } from './options.js';
export { Queues } from './queues/queues.js';
export { RunEvents, type RunEvent } from './runs/run-events.js';
export type { Attempt, RunRecord, RunState } from './runs/run-record.js';
export { Runs, type RunFilter } from './runs/runs.js';
export type { StepRecord } from './runs/steps.sql.js';
export type { Outstanding, OutstandingItem, OutstandingKind } from './schedules/outstanding.js';
export type { Schedule, ScheduleChange, ScheduleFilter, ScheduleInput, ScheduleState } from './schedules/schedule.js';
export { Schedules } from './schedules/schedules.js';
export { SchedulingModule } from './scheduling.module.js';
export {
  checkTiming,
  describeTiming,
  localDate,
  previewTiming,
  seriesOf,
  type Series,
  type Timing,
} from './timings/index.js';
export type { Cause } from './notices/causes.js';
export { NOTICE_STATES, type Notice, type NoticeCause, type NoticeFilter, type NoticeState } from './notices/notice.js';
export { Notices } from './notices/notices.js';
export type {
  AtomicPass,
  AtomicTurn,
  CandidateQuery,
  Discovery,
  Pass,
  PassBatch,
  PassOptions,
  PassPreparation,
  SystemBatch,
  SystemPass,
} from './sweeps/pass.js';
export type {
  PassPreview,
  PassReport,
  QuarantinedRecord,
  QuarantineFilter,
  SweepPreview,
  SweepReport,
  SweepRun,
  SweepStatus,
} from './sweeps/reports.js';
export { Sweep, type SweepOptions } from './sweeps/sweep.js';
export { Sweeps, type SweepHistoryFilter } from './sweeps/sweeps.js';
export { SchedulingRestModule } from './rest/scheduling-rest.module.js';
export { TickJob, type TickFindings, type TickJobOptions, type TickWork } from './ticks/tick-job.js';
