import { Controller, Get, Query } from '@nestjs/common';
import { ApiGoneResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { EventPage, EventQuery } from './event.js';
import { Ledger } from './ledger.js';

@ApiTags('Events')
@WorkspaceRoutes()
@Controller('v1/events')
export class EventsController {
  constructor(private readonly ledger: Ledger) {}

  @Get()
  @ApiOperation({ summary: 'Read the ledger, oldest first' })
  @ApiOkResponse({ type: EventPage })
  @ApiGoneResponse({ description: 'Retention has overtaken the cursor. The answer has a `nextCursor` to go on from.' })
  list(@Tx() tx: EntityManager, @Query() query: EventQuery): Promise<EventPage> {
    return this.ledger.read(tx, query);
  }
}
