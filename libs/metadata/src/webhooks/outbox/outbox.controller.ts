import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiAcceptedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { ReplayRequest, Replays, ReplayStarted } from '../replay/replays.js';
import { Outbox } from './outbox.js';
import { AttemptQuery, EntryChoice, EntryCount, OutboxEntry, WebhookAttempt } from './outbox.shapes.js';

@ApiTags('Endpoints')
@WorkspaceRoutes()
@Controller('v1/endpoints/:id')
export class OutboxController {
  constructor(
    private readonly outbox: Outbox,
    private readonly replays: Replays,
  ) {}

  @Get('entries')
  @ApiOperation({ summary: 'List what waits for an endpoint, oldest first' })
  @ApiPage(OutboxEntry)
  entries(@Tx() tx: EntityManager, @Param('id') id: string, @Query() query: PageQuery): Promise<Page<OutboxEntry>> {
    return this.outbox.entries(tx, id, query);
  }

  @Get('attempts')
  @ApiOperation({ summary: 'List the attempts to deliver to an endpoint, newest first' })
  @ApiPage(WebhookAttempt)
  attempts(
    @Tx() tx: EntityManager,
    @Param('id') id: string,
    @Query() query: AttemptQuery,
  ): Promise<Page<WebhookAttempt>> {
    return this.outbox.attempts(tx, id, query);
  }

  @Post('retry')
  @HttpCode(200)
  @ApiOperation({ summary: 'Make entries that have failed due now, with fresh attempts' })
  @ApiOkResponse({ type: EntryCount })
  retry(@Tx() tx: EntityManager, @Param('id') id: string, @Body() choice: EntryChoice): Promise<EntryCount> {
    return this.outbox.retry(tx, id, choice);
  }

  @Post('discard')
  @HttpCode(200)
  @ApiOperation({ summary: 'Discard entries without delivering them' })
  @ApiOkResponse({ type: EntryCount })
  discard(@Tx() tx: EntityManager, @Param('id') id: string, @Body() choice: EntryChoice): Promise<EntryCount> {
    return this.outbox.discard(tx, id, choice);
  }

  @Post('replay')
  @HttpCode(202)
  @ApiOperation({ summary: 'Send an endpoint a range of the ledger' })
  @ApiAcceptedResponse({ type: ReplayStarted })
  replay(@Tx() tx: EntityManager, @Param('id') id: string, @Body() request: ReplayRequest): Promise<ReplayStarted> {
    return this.replays.start(tx, id, request);
  }
}
