import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Bookkeeper } from './bookkeeper.js';
import { EntryQuery, JournalEntry, NewEntry, NewReversal } from './entry.js';
import { Journal } from './journal.js';

@ApiTags('Journal')
@WorkspaceRoutes()
@Controller('v1/books/journal-entries')
export class JournalController {
  constructor(
    private readonly journal: Journal,
    private readonly bookkeeper: Bookkeeper,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Post an entry, which can never be changed' })
  @ApiCreatedResponse({ type: JournalEntry })
  post(@Tx() tx: EntityManager, @Body() entry: NewEntry): Promise<JournalEntry> {
    return this.bookkeeper.enter(tx, entry);
  }

  @Get()
  @ApiOperation({ summary: 'List entries, in the order of posting' })
  @ApiPage(JournalEntry)
  list(@Tx() tx: EntityManager, @Query() query: EntryQuery): Promise<Page<JournalEntry>> {
    return this.journal.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read an entry' })
  @ApiOkResponse({ type: JournalEntry })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<JournalEntry> {
    return this.journal.get(tx, id);
  }

  @Post(':id/reverse')
  @ApiOperation({ summary: 'Correct an entry by posting its mirror image' })
  @ApiCreatedResponse({ type: JournalEntry })
  reverse(@Tx() tx: EntityManager, @Param('id') id: string, @Body() reversal: NewReversal): Promise<JournalEntry> {
    return this.bookkeeper.correct(tx, id, reversal);
  }
}
