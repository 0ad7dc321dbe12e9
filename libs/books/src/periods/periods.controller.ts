import { Controller, Get, HttpCode, Param, Post } from '@nestjs/common';
import { ApiAcceptedResponse, ApiConflictResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { AccountingPeriod, Closing } from './period.js';
import { Periods } from './periods.js';
import { ScheduledWork } from './scheduled-work.js';

@ApiTags('Periods')
@WorkspaceRoutes()
@Controller('v1/books')
export class PeriodsController {
  constructor(
    private readonly periods: Periods,
    private readonly work: ScheduledWork,
  ) {}

  @Get('periods')
  @ApiOperation({ summary: 'Tell how far the books are closed' })
  @ApiOkResponse({ type: Closing })
  closing(@Tx() tx: EntityManager): Promise<Closing> {
    return this.periods.closing(tx);
  }

  @Get('periods/:period')
  @ApiOperation({ summary: 'Read a month, such as 2027-01, with the work that would stop its close' })
  @ApiOkResponse({ type: AccountingPeriod })
  get(@Tx() tx: EntityManager, @Param('period') period: string): Promise<AccountingPeriod> {
    return this.periods.get(tx, period);
  }

  @Post('periods/:period/close')
  @HttpCode(200)
  @ApiOperation({ summary: 'Close a month and every earlier one' })
  @ApiOkResponse({ type: Closing })
  @ApiConflictResponse({ description: 'It has not ended, or has work to do, which `outstanding` lists.' })
  close(@Tx() tx: EntityManager, @Param('period') period: string): Promise<Closing> {
    return this.periods.close(tx, period);
  }

  @Post('periods/:period/reopen')
  @HttpCode(200)
  @ApiOperation({ summary: 'Reopen a month and every later one' })
  @ApiOkResponse({ type: Closing })
  reopen(@Tx() tx: EntityManager, @Param('period') period: string): Promise<Closing> {
    return this.periods.reopen(tx, period);
  }

  @Post('runs/:id/retry')
  @HttpCode(202)
  @ApiOperation({ summary: 'Retry a failed run of billing, a recurring entry or a spread' })
  @ApiAcceptedResponse({ description: 'It is queued. Follow it at `/v1/runs/{id}`.' })
  async retry(@Tx() tx: EntityManager, @Param('id') id: string): Promise<void> {
    await this.work.retry(tx, id);
  }
}
