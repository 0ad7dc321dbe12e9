import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { NewSubscription, Subscription } from './subscription.js';
import { Subscriptions } from './subscriptions.js';

@ApiTags('Subscriptions')
@WorkspaceRoutes()
@Controller('v1/books/subscriptions')
export class SubscriptionsController {
  constructor(private readonly subscriptions: Subscriptions) {}

  @Post()
  @ApiOperation({ summary: 'Create a subscription and its billing schedule' })
  @ApiCreatedResponse({ type: Subscription })
  create(@Tx() tx: EntityManager, @Body() subscription: NewSubscription): Promise<Subscription> {
    return this.subscriptions.create(tx, subscription);
  }

  @Get()
  @ApiOperation({ summary: 'List subscriptions, oldest first' })
  @ApiPage(Subscription)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Subscription>> {
    return this.subscriptions.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a subscription' })
  @ApiOkResponse({ type: Subscription })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Subscription> {
    return this.subscriptions.get(tx, id);
  }
}
