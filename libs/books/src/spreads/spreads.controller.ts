import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Spreads } from './spreads.js';
import { NewSpread, Spread } from './spread.js';

@ApiTags('Spreads')
@WorkspaceRoutes()
@Controller('v1/books/spreads')
export class SpreadsController {
  constructor(private readonly spreads: Spreads) {}

  @Post()
  @ApiOperation({ summary: 'Spread an amount over months' })
  @ApiCreatedResponse({ type: Spread })
  create(@Tx() tx: EntityManager, @Body() spread: NewSpread): Promise<Spread> {
    return this.spreads.create(tx, spread);
  }

  @Get()
  @ApiOperation({ summary: 'List spreads, oldest first' })
  @ApiPage(Spread)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Spread>> {
    return this.spreads.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a spread' })
  @ApiOkResponse({ type: Spread })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Spread> {
    return this.spreads.get(tx, id);
  }

  @Post(':id/stop')
  @HttpCode(200)
  @ApiOperation({ summary: 'Post no more of a spread' })
  @ApiOkResponse({ type: Spread })
  stop(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Spread> {
    return this.spreads.stop(tx, id);
  }
}
