import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Refunds } from '../payments/refunds.js';
import { Cancellation, Order, OrderQuery } from './order.js';
import { Orders } from './orders.js';

@ApiTags('Orders')
@WorkspaceRoutes()
@Controller('v1/orders')
export class OrdersController {
  constructor(
    private readonly orders: Orders,
    private readonly refunds: Refunds,
  ) {}

  @Post(':id/cancel')
  @HttpCode(200)
  @ApiOperation({ summary: 'Cancel an order, take back its entitlements and refund its payment' })
  @ApiOkResponse({ type: Order })
  cancel(@Tx() tx: EntityManager, @Param('id') id: string, @Body() cancellation: Cancellation): Promise<Order> {
    return this.refunds.cancelOrder(tx, id, cancellation);
  }

  @Get()
  @ApiOperation({ summary: 'List orders, oldest first' })
  @ApiPage(Order)
  list(@Tx() tx: EntityManager, @Query() query: OrderQuery): Promise<Page<Order>> {
    return this.orders.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read an order' })
  @ApiOkResponse({ type: Order })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Order> {
    return this.orders.get(tx, id);
  }
}
