import { Module } from '@nestjs/common';
import { HandlersController } from './handlers/handlers.controller.js';
import { OpenHandlers } from './handlers/open-handlers.js';
import { NoticesController } from './notices/notices.controller.js';
import { AdminRunsController } from './runs/admin-runs.controller.js';
import { RunsController } from './runs/runs.controller.js';
import { AdminSchedulesController } from './schedules/admin-schedules.controller.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { SweepsController } from './sweeps/sweeps.controller.js';
import { TimingsController } from './timings/timings.controller.js';

/** Scheduling's routes. `TenancyRestModule` guards them, and gives them their transactions. */
@Module({
  controllers: [
    TimingsController,
    SchedulesController,
    RunsController,
    AdminSchedulesController,
    AdminRunsController,
    SweepsController,
    NoticesController,
    HandlersController,
  ],
  providers: [OpenHandlers],
})
export class SchedulingRestModule {}
