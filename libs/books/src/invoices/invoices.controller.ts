import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Dated, Invoice, InvoiceQuery } from './invoice.js';
import { Invoices } from './invoices.js';

@ApiTags('Invoices')
@WorkspaceRoutes()
@Controller('v1/books/invoices')
export class InvoicesController {
  constructor(private readonly invoices: Invoices) {}

  @Get()
  @ApiOperation({ summary: 'List invoices, in order of their periods' })
  @ApiPage(Invoice)
  list(@Tx() tx: EntityManager, @Query() query: InvoiceQuery): Promise<Page<Invoice>> {
    return this.invoices.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read an invoice' })
  @ApiOkResponse({ type: Invoice })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Invoice> {
    return this.invoices.get(tx, id);
  }

  @Post(':id/issue')
  @ApiOperation({ summary: 'Number a draft and post it' })
  @HttpCode(200)
  @ApiOkResponse({ type: Invoice })
  issue(@Tx() tx: EntityManager, @Param('id') id: string, @Body() body: Dated): Promise<Invoice> {
    return this.invoices.issue(tx, id, body);
  }

  @Post(':id/void')
  @ApiOperation({ summary: 'Void an invoice, and reverse its entry' })
  @HttpCode(200)
  @ApiOkResponse({ type: Invoice })
  void(@Tx() tx: EntityManager, @Param('id') id: string, @Body() body: Dated): Promise<Invoice> {
    return this.invoices.void(tx, id, body);
  }
}
