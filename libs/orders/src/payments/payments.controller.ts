import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { NewPayment, Payment, PaymentQuery } from './payment.js';
import { Payments } from './payments.js';
import { Refunds } from './refunds.js';

@ApiTags('Payments')
@WorkspaceRoutes()
@Controller('v1')
export class PaymentsController {
  constructor(
    private readonly payments: Payments,
    private readonly refunds: Refunds,
  ) {}

  @Post('checkouts/:id/payments')
  @ApiOperation({ summary: 'Record a payment taken elsewhere' })
  @ApiCreatedResponse({ type: Payment })
  record(@Tx() tx: EntityManager, @Param('id') checkoutId: string, @Body() payment: NewPayment): Promise<Payment> {
    return this.payments.record(tx, checkoutId, payment);
  }

  @Post('payments/:id/refund')
  @HttpCode(200)
  @ApiOperation({ summary: 'Record that a refund which was owed has been made elsewhere' })
  @ApiOkResponse({ type: Payment })
  async recordRefund(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Payment> {
    await this.refunds.recordByHand(tx, id);
    return this.payments.get(tx, id);
  }

  @Post('payments/:id/abandon')
  @HttpCode(200)
  @ApiOperation({ summary: 'Stop asking a provider about a payment or its refund' })
  @ApiOkResponse({ type: Payment })
  abandon(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Payment> {
    return this.payments.abandon(tx, id);
  }

  @Get('payments')
  @ApiOperation({ summary: 'List payments, oldest first' })
  @ApiPage(Payment)
  list(@Tx() tx: EntityManager, @Query() query: PaymentQuery): Promise<Page<Payment>> {
    return this.payments.list(tx, query);
  }

  @Get('payments/:id')
  @ApiOperation({ summary: 'Read a payment' })
  @ApiOkResponse({ type: Payment })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Payment> {
    return this.payments.get(tx, id);
  }
}
