import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { AdminRoutes, ApiPage, Tx } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import type { Schedule } from '../../schedules/schedule.js';
import { toFilter } from '../owner-query.js';
import { ScheduleRoutes } from './schedule-routes.js';
import { AdminScheduleQuery } from './schedule.requests.js';
import { StoredSchedule } from './schedule.schemas.js';

@ApiTags('Admin: schedules')
@AdminRoutes()
@Controller('v1/admin/schedules')
export class AdminSchedulesController extends ScheduleRoutes {
  @Get()
  @ApiOperation({ summary: 'List schedules across workspaces, oldest first' })
  @ApiPage(StoredSchedule)
  list(@Tx() tx: EntityManager, @Query() query: AdminScheduleQuery): Promise<Page<Schedule>> {
    return this.schedules.list(tx, toFilter(query));
  }

  /** The operator may mend any handler's schedule. */
  protected async allowChange(): Promise<void> {}
}
