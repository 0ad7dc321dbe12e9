import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiBody, ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import type { Schedule, ScheduleChange, ScheduleInput } from '../../schedules/schedule.js';
import { OpenHandlers } from '../handlers/open-handlers.js';
import { toFilter } from '../owner-query.js';
import { ScheduleRoutes } from './schedule-routes.js';
import { ScheduleQuery } from './schedule.requests.js';
import { NewSchedule, SchedulePatch, StoredSchedule } from './schedule.schemas.js';

@ApiTags('Schedules')
@WorkspaceRoutes()
@Controller('v1/schedules')
export class SchedulesController extends ScheduleRoutes {
  constructor(private readonly openHandlers: OpenHandlers) {
    super();
  }

  @Post()
  @ApiOperation({ summary: 'Create a schedule for a handler that is open to REST; 409 if it exists' })
  @ApiBody({ type: NewSchedule })
  @ApiCreatedResponse({ type: StoredSchedule })
  create(@Tx() tx: EntityManager, @Body() body: { handler: unknown }): Promise<Schedule> {
    const { handler, ...input } = body;
    return this.schedules.create(tx, this.openHandlers.choose(handler), input as ScheduleInput);
  }

  @Get()
  @ApiOperation({ summary: 'List schedules, oldest first' })
  @ApiPage(StoredSchedule)
  list(@Tx() tx: EntityManager, @Query() query: ScheduleQuery): Promise<Page<Schedule>> {
    return this.schedules.list(tx, toFilter(query));
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change the fields that are given, and keep the rest' })
  @ApiBody({ type: SchedulePatch })
  @ApiOkResponse({ type: StoredSchedule })
  async change(@Tx() tx: EntityManager, @Param('id') id: string, @Body() change: ScheduleChange): Promise<Schedule> {
    await this.allowChange(tx, id);
    return this.schedules.change(tx, id, change);
  }

  @Delete(':id')
  @HttpCode(204)
  @ApiOperation({ summary: 'Remove a schedule, and cancel its runs that have not started' })
  async remove(@Tx() tx: EntityManager, @Param('id') id: string): Promise<void> {
    await this.allowChange(tx, id);
    await this.schedules.remove(tx, id);
  }

  protected async allowChange(tx: EntityManager, id: string): Promise<void> {
    this.openHandlers.require((await this.schedules.get(tx, id)).handler);
  }
}
