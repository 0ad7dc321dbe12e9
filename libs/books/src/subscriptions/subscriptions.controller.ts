import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Bill } from '../invoices/invoice.js';
import { SubscriptionChanges } from './subscription-changes.js';
import {
  Cancellation,
  LineChange,
  NewSubscription,
  PreviewQuery,
  Subscription,
  SubscriptionQuery,
} from './subscription.js';
import { Subscriptions } from './subscriptions.js';

@ApiTags('Subscriptions')
@WorkspaceRoutes()
@Controller('v1/books/subscriptions')
export class SubscriptionsController {
  constructor(
    private readonly subscriptions: Subscriptions,
    private readonly changes: SubscriptionChanges,
  ) {}

  @Post()
  @ApiOperation({ summary: 'Create a subscription and its billing schedule' })
  @ApiCreatedResponse({ type: Subscription })
  create(@Tx() tx: EntityManager, @Body() subscription: NewSubscription): Promise<Subscription> {
    return this.subscriptions.create(tx, subscription);
  }

  @Get()
  @ApiOperation({ summary: 'List subscriptions, oldest first' })
  @ApiPage(Subscription)
  list(@Tx() tx: EntityManager, @Query() query: SubscriptionQuery): Promise<Page<Subscription>> {
    return this.subscriptions.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a subscription' })
  @ApiOkResponse({ type: Subscription })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Subscription> {
    return this.subscriptions.get(tx, id);
  }

  @Get(':id/preview')
  @ApiOperation({ summary: 'Preview its coming invoices' })
  @ApiPage(Bill)
  async preview(
    @Tx() tx: EntityManager,
    @Param('id') id: string,
    @Query() { count }: PreviewQuery,
  ): Promise<Page<Bill>> {
    return { data: await this.subscriptions.preview(tx, id, count), nextCursor: null };
  }

  @Post(':id/change')
  @ApiOperation({ summary: 'Change prices or quantities, prorated by day' })
  @HttpCode(200)
  @ApiOkResponse({ type: Subscription })
  change(@Tx() tx: EntityManager, @Param('id') id: string, @Body() body: LineChange): Promise<Subscription> {
    return this.changes.changeLines(tx, id, body);
  }

  @Post(':id/pause')
  @ApiOperation({ summary: 'Stop charging from today' })
  @HttpCode(200)
  @ApiOkResponse({ type: Subscription })
  pause(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Subscription> {
    return this.changes.pause(tx, id);
  }

  @Post(':id/resume')
  @ApiOperation({ summary: 'Charge again from today' })
  @HttpCode(200)
  @ApiOkResponse({ type: Subscription })
  resume(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Subscription> {
    return this.changes.resume(tx, id);
  }

  @Post(':id/cancel')
  @ApiOperation({ summary: 'Cancel now, or at the end of the period' })
  @HttpCode(200)
  @ApiOkResponse({ type: Subscription })
  cancel(@Tx() tx: EntityManager, @Param('id') id: string, @Body() body: Cancellation): Promise<Subscription> {
    return this.changes.cancel(tx, id, body);
  }
}
