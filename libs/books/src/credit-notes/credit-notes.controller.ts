import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { ByInvoice } from '../invoices/invoice.js';
import { CreditNote, NewCreditNote } from './credit-note.js';
import { CreditNotes } from './credit-notes.js';

@ApiTags('Invoices')
@WorkspaceRoutes()
@Controller('v1/books')
export class CreditNotesController {
  constructor(private readonly creditNotes: CreditNotes) {}

  @Post('invoices/:id/credit-notes')
  @ApiOperation({ summary: 'Credit part or all of an invoice' })
  @ApiCreatedResponse({ type: CreditNote })
  create(@Tx() tx: EntityManager, @Param('id') id: string, @Body() body: NewCreditNote): Promise<CreditNote> {
    return this.creditNotes.create(tx, id, body);
  }

  @Get('credit-notes')
  @ApiOperation({ summary: 'List credit notes, oldest first' })
  @ApiPage(CreditNote)
  list(@Tx() tx: EntityManager, @Query() query: ByInvoice): Promise<Page<CreditNote>> {
    return this.creditNotes.list(tx, query);
  }
}
