import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { AdminRoutes, ApiPage, Tx } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import type { RunRecord } from '../../runs/run-record.js';
import type { StepRecord } from '../../runs/steps.sql.js';
import { toFilter } from '../owner-query.js';
import { RunRoutes } from './run-routes.js';
import { AdminRunQuery } from './run.requests.js';
import { RunStep, StoredRun } from './run.schemas.js';

@ApiTags('Admin: runs')
@AdminRoutes()
@Controller('v1/admin/runs')
export class AdminRunsController extends RunRoutes {
  @Get()
  @ApiOperation({ summary: 'List the runs of all workspaces and sweeps, by due time' })
  @ApiPage(StoredRun)
  list(@Tx() tx: EntityManager, @Query() query: AdminRunQuery): Promise<Page<RunRecord>> {
    return this.runs.list(tx, toFilter(query));
  }

  @Get(':id/steps')
  @ApiOperation({ summary: `List all of a stepped run's stored steps` })
  @ApiPage(RunStep)
  async steps(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Page<StepRecord>> {
    return { data: await this.runs.steps(tx, id), nextCursor: null };
  }

  /** The operator may mend any handler's run. */
  protected async allowChange(): Promise<void> {}

  protected show(run: RunRecord): RunRecord {
    return run;
  }
}
