import { Module } from '@nestjs/common';
import { OpenHandlers } from './open-handlers.js';
import { AdminRunsController } from './runs/admin-runs.controller.js';
import { RunsController } from './runs/runs.controller.js';
import { AdminSchedulesController } from './schedules/admin-schedules.controller.js';
import { SchedulesController } from './schedules/schedules.controller.js';
import { TimingsController } from './timings/timings.controller.js';

/** Scheduling's routes. `TenancyRestModule` guards them, and gives them their transactions. */
@Module({
  controllers: [
    TimingsController,
    SchedulesController,
    RunsController,
    AdminSchedulesController,
    AdminRunsController,
  ],
  providers: [OpenHandlers],
})
export class SchedulingRestModule {}
