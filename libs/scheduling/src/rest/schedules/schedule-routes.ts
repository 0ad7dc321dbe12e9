import { Body, Get, HttpCode, Inject, Param, Post } from '@nestjs/common';
import { ApiAcceptedResponse, ApiBody, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { Tx } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { RunRecord } from '../../runs/run-record.js';
import type { Schedule } from '../../schedules/schedule.js';
import { Schedules } from '../../schedules/schedules.js';
import { StoredRun } from '../runs/run.schemas.js';
import { Reason } from '../reason.js';
import { Backfill, BackfillRange, StoredSchedule } from './schedule.schemas.js';

/** What both a workspace and the operator do with one schedule. */
export abstract class ScheduleRoutes {
  @Inject(Schedules) protected readonly schedules!: Schedules;

  protected abstract allowChange(tx: EntityManager, id: string): Promise<void>;

  @Get(':id')
  @ApiOperation({ summary: 'Read a schedule' })
  @ApiOkResponse({ type: StoredSchedule })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Schedule> {
    return this.schedules.get(tx, id);
  }

  @Post(':id/pause')
  @HttpCode(200)
  @ApiOperation({ summary: `Hold a schedule's occurrences and waiting runs` })
  @ApiBody({ type: Reason, required: false })
  @ApiOkResponse({ type: StoredSchedule })
  async pause(@Tx() tx: EntityManager, @Param('id') id: string, @Body() { reason }: Reason): Promise<Schedule> {
    await this.allowChange(tx, id);
    return this.schedules.pause(tx, id, reason ?? undefined);
  }

  @Post(':id/resume')
  @HttpCode(200)
  @ApiOperation({ summary: 'Release a paused schedule, and retry the failures that paused it' })
  @ApiOkResponse({ type: StoredSchedule })
  async resume(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Schedule> {
    await this.allowChange(tx, id);
    return this.schedules.resume(tx, id);
  }

  @Post(':id/trigger')
  @HttpCode(202)
  @ApiOperation({ summary: 'Queue one more run, due now' })
  @ApiAcceptedResponse({ type: StoredRun })
  async trigger(@Tx() tx: EntityManager, @Param('id') id: string): Promise<RunRecord> {
    await this.allowChange(tx, id);
    return this.schedules.trigger(tx, id);
  }

  @Post(':id/backfill')
  @HttpCode(202)
  @ApiOperation({ summary: 'Queue the occurrences of a past range that never ran' })
  @ApiBody({ type: BackfillRange })
  @ApiAcceptedResponse({ type: Backfill })
  async backfill(
    @Tx() tx: EntityManager,
    @Param('id') id: string,
    @Body() range: { from: string; to: string },
  ): Promise<Backfill> {
    await this.allowChange(tx, id);
    return this.schedules.backfill(tx, id, range);
  }
}
