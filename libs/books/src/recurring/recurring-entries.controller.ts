import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { RecurringEntries } from './recurring-entries.js';
import { NewRecurringEntry, RecurringEntry } from './recurring-entry.js';

@ApiTags('Recurring entries')
@WorkspaceRoutes()
@Controller('v1/books/recurring-entries')
export class RecurringEntriesController {
  constructor(private readonly entries: RecurringEntries) {}

  @Post()
  @ApiOperation({ summary: 'Post an entry at each occurrence of a timing' })
  @ApiCreatedResponse({ type: RecurringEntry })
  create(@Tx() tx: EntityManager, @Body() entry: NewRecurringEntry): Promise<RecurringEntry> {
    return this.entries.create(tx, entry);
  }

  @Get()
  @ApiOperation({ summary: 'List recurring entries, oldest first' })
  @ApiPage(RecurringEntry)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<RecurringEntry>> {
    return this.entries.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a recurring entry' })
  @ApiOkResponse({ type: RecurringEntry })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<RecurringEntry> {
    return this.entries.get(tx, id);
  }

  @Post(':id/stop')
  @HttpCode(200)
  @ApiOperation({ summary: 'Post no more of a recurring entry' })
  @ApiOkResponse({ type: RecurringEntry })
  stop(@Tx() tx: EntityManager, @Param('id') id: string): Promise<RecurringEntry> {
    return this.entries.stop(tx, id);
  }
}
