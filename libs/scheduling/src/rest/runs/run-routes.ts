import { Body, Get, HttpCode, Inject, Param, Post } from '@nestjs/common';
import { ApiBody, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import { Tx } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { RunRecord } from '../../runs/run-record.js';
import { Runs } from '../../runs/runs.js';
import { Retry } from './run.requests.js';
import { StoredRun } from './run.schemas.js';

/** What both a workspace and the operator do with one run. */
export abstract class RunRoutes {
  @Inject(Runs) protected readonly runs!: Runs;

  protected abstract allowChange(tx: EntityManager, id: string): Promise<void>;

  /** The run as this caller may see it. */
  protected abstract show(run: RunRecord): RunRecord;

  @Get(':id')
  @ApiOperation({ summary: 'Read a run and its attempts' })
  @ApiOkResponse({ type: StoredRun })
  async get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<RunRecord> {
    return this.show(await this.runs.get(tx, id));
  }

  @Post(':id/retry')
  @HttpCode(200)
  @ApiOperation({ summary: 'Queue a failed run again, with fresh attempts' })
  @ApiBody({ type: Retry, required: false })
  @ApiOkResponse({ type: StoredRun })
  async retry(@Tx() tx: EntityManager, @Param('id') id: string, @Body() { fromStep }: Retry): Promise<RunRecord> {
    await this.allowChange(tx, id);
    return this.show(await this.runs.retry(tx, id, { fromStep: fromStep ?? undefined }));
  }

  @Post(':id/cancel')
  @HttpCode(200)
  @ApiOperation({ summary: 'Cancel a queued or running run' })
  @ApiOkResponse({ type: StoredRun })
  async cancel(@Tx() tx: EntityManager, @Param('id') id: string): Promise<RunRecord> {
    await this.allowChange(tx, id);
    return this.show(await this.runs.cancel(tx, id));
  }

  @Post(':id/dismiss')
  @HttpCode(200)
  @ApiOperation({ summary: 'Accept a failure, so that it blocks nothing' })
  @ApiOkResponse({ type: StoredRun })
  async dismiss(@Tx() tx: EntityManager, @Param('id') id: string): Promise<RunRecord> {
    await this.allowChange(tx, id);
    return this.show(await this.runs.dismiss(tx, id));
  }
}
