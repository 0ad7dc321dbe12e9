import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiAcceptedResponse, ApiBody, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { AdminRoutes, ApiPage, PageQuery, Tx } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import type { QuarantinedRecord, SweepPreview, SweepRun, SweepStatus } from '../../sweeps/reports.js';
import { Sweeps } from '../../sweeps/sweeps.js';
import { pageByName } from '../page-by-name.js';
import { QuarantineQuery, QuarantineSelection, SweepHistoryQuery } from './sweep.requests.js';
import { DryRun, QuarantineEntry, Released, StoredSweepRun, SweepSummary } from './sweep.schemas.js';

@ApiTags('Admin: sweeps')
@AdminRoutes()
@Controller('v1/admin/sweeps')
export class SweepsController {
  constructor(private readonly sweeps: Sweeps) {}

  @Get()
  @ApiOperation({ summary: 'List sweeps by name' })
  @ApiPage(SweepSummary)
  async list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<SweepStatus>> {
    return pageByName(await this.sweeps.list(tx), query);
  }

  @Get(':name')
  @ApiOperation({ summary: 'Read a sweep and its last run' })
  @ApiOkResponse({ type: SweepSummary })
  get(@Tx() tx: EntityManager, @Param('name') name: string): Promise<SweepStatus> {
    return this.sweeps.get(tx, name);
  }

  @Post(':name/run')
  @HttpCode(202)
  @ApiOperation({ summary: 'Start a sweep now, or join its pending run' })
  @ApiAcceptedResponse({ type: StoredSweepRun })
  run(@Tx() tx: EntityManager, @Param('name') name: string): Promise<SweepRun> {
    return this.sweeps.runNow(tx, name);
  }

  @Get(':name/runs')
  @ApiOperation({ summary: `List a sweep's runs, newest first, pass by pass` })
  @ApiPage(StoredSweepRun)
  history(
    @Tx() tx: EntityManager,
    @Param('name') name: string,
    @Query() query: SweepHistoryQuery,
  ): Promise<Page<SweepRun>> {
    return this.sweeps.history(tx, name, query);
  }

  @Get(':name/dry-run')
  @ApiOperation({ summary: 'Show what a run would touch now, changing nothing' })
  @ApiOkResponse({ type: DryRun })
  dryRun(@Param('name') name: string): Promise<SweepPreview> {
    return this.sweeps.dryRun(name);
  }

  @Get(':name/quarantine')
  @ApiOperation({ summary: 'List the records that a sweep has given up on' })
  @ApiPage(QuarantineEntry)
  quarantine(
    @Tx() tx: EntityManager,
    @Param('name') name: string,
    @Query() query: QuarantineQuery,
  ): Promise<Page<QuarantinedRecord>> {
    return this.sweeps.quarantined(tx, name, query);
  }

  @Post(':name/quarantine/release')
  @HttpCode(200)
  @ApiOperation({ summary: 'Have the next run try the matching records again; all of them with no body' })
  @ApiBody({ type: QuarantineSelection, required: false })
  @ApiOkResponse({ type: Released })
  async release(
    @Tx() tx: EntityManager,
    @Param('name') name: string,
    @Body() selection: QuarantineSelection,
  ): Promise<Released> {
    return { released: await this.sweeps.release(tx, name, selection) };
  }
}
