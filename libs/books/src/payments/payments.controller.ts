import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { ByInvoice } from '../invoices/invoice.js';
import { InvoicePayment, NewInvoicePayment } from './payment.js';
import { InvoicePayments } from './payments.js';

@ApiTags('Invoices')
@WorkspaceRoutes()
@Controller('v1/books')
export class InvoicePaymentsController {
  constructor(private readonly payments: InvoicePayments) {}

  @Post('invoices/:id/payments')
  @ApiOperation({ summary: 'Record a payment' })
  @ApiCreatedResponse({ type: InvoicePayment })
  pay(@Tx() tx: EntityManager, @Param('id') id: string, @Body() body: NewInvoicePayment): Promise<InvoicePayment> {
    return this.payments.pay(tx, id, body);
  }

  @Post('invoices/:id/refunds')
  @ApiOperation({ summary: 'Record the refund of a negative balance' })
  @ApiCreatedResponse({ type: InvoicePayment })
  refund(@Tx() tx: EntityManager, @Param('id') id: string, @Body() body: NewInvoicePayment): Promise<InvoicePayment> {
    return this.payments.refund(tx, id, body);
  }

  @Get('payments')
  @ApiOperation({ summary: 'List payments and refunds, oldest first' })
  @ApiPage(InvoicePayment)
  list(@Tx() tx: EntityManager, @Query() query: ByInvoice): Promise<Page<InvoicePayment>> {
    return this.payments.list(tx, query);
  }
}
