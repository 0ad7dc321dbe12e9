import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Checkout, NewCheckout } from './checkout.js';
import { Checkouts } from './checkouts.js';

@ApiTags('Checkouts')
@WorkspaceRoutes()
@Controller('v1/checkouts')
export class CheckoutsController {
  constructor(private readonly checkouts: Checkouts) {}

  @Post()
  @ApiOperation({ summary: 'Open a checkout, which reserves its stock' })
  @ApiCreatedResponse({ type: Checkout })
  create(@Tx() tx: EntityManager, @Body() checkout: NewCheckout): Promise<Checkout> {
    return this.checkouts.create(tx, checkout);
  }

  @Post(':id/cancel')
  @HttpCode(200)
  @ApiOperation({ summary: 'Cancel an open checkout, which frees its stock' })
  @ApiOkResponse({ type: Checkout })
  cancel(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Checkout> {
    return this.checkouts.cancel(tx, id);
  }

  @Get()
  @ApiOperation({ summary: 'List checkouts, oldest first' })
  @ApiPage(Checkout)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Checkout>> {
    return this.checkouts.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a checkout' })
  @ApiOkResponse({ type: Checkout })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Checkout> {
    return this.checkouts.get(tx, id);
  }
}
