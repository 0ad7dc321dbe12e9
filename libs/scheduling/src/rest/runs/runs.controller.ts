import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import type { RunRecord } from '../../runs/run-record.js';
import { OpenHandlers } from '../handlers/open-handlers.js';
import { toFilter } from '../owner-query.js';
import { RunRoutes } from './run-routes.js';
import { RunQuery } from './run.requests.js';
import { StoredRun } from './run.schemas.js';

@ApiTags('Runs')
@WorkspaceRoutes()
@Controller('v1/runs')
export class RunsController extends RunRoutes {
  constructor(private readonly openHandlers: OpenHandlers) {
    super();
  }

  @Get()
  @ApiOperation({ summary: 'List runs by due time' })
  @ApiPage(StoredRun)
  async list(@Tx() tx: EntityManager, @Query() query: RunQuery): Promise<Page<RunRecord>> {
    const page = await this.runs.list(tx, toFilter(query));
    return { ...page, data: page.data.map((run) => this.show(run)) };
  }

  protected async allowChange(tx: EntityManager, id: string): Promise<void> {
    this.openHandlers.require((await this.runs.get(tx, id)).handler);
  }

  /** Stack traces, host names and releases are the operator's business. */
  protected show(run: RunRecord): RunRecord {
    const hidden = { stack: undefined, worker: null, appVersion: null };
    return { ...run, attempts: run.attempts.map((attempt) => ({ ...attempt, ...hidden })) };
  }
}
