import { Controller, Get, Query, Res, type StreamableFile } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { csvDownload } from './download.js';
import { LedgerPage, LedgerPageQuery, LedgerQuery, TrialBalance, TrialBalanceQuery } from './report.js';
import { Reports } from './reports.js';

const CSV = { description: 'Amounts have their decimals.', content: { 'text/csv': { schema: { type: 'string' } } } };

@ApiTags('Reports')
@WorkspaceRoutes()
@Controller('v1/books/reports')
export class ReportsController {
  constructor(private readonly reports: Reports) {}

  @Get('trial-balance')
  @ApiOperation({ summary: "Each account's balance, currency by currency" })
  @ApiOkResponse({ type: TrialBalance })
  trialBalance(@Tx() tx: EntityManager, @Query() query: TrialBalanceQuery): Promise<TrialBalance> {
    return this.reports.trialBalance(tx, query);
  }

  @Get('trial-balance.csv')
  @ApiOperation({ summary: 'The trial balance as CSV' })
  @ApiOkResponse(CSV)
  trialBalanceCsv(
    @Tx() tx: EntityManager,
    @Query() query: TrialBalanceQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<StreamableFile> {
    return csvDownload('trial-balance', this.reports.trialBalanceCsv(tx, query), response);
  }

  @Get('account-ledger')
  @ApiOperation({ summary: "An account's lines in one currency, by date, with a running balance" })
  @ApiOkResponse({ type: LedgerPage })
  ledger(@Tx() tx: EntityManager, @Query() query: LedgerPageQuery): Promise<LedgerPage> {
    return this.reports.ledger(tx, query);
  }

  @Get('account-ledger.csv')
  @ApiOperation({ summary: 'The whole account ledger as CSV' })
  @ApiOkResponse(CSV)
  ledgerCsv(
    @Tx() tx: EntityManager,
    @Query() query: LedgerQuery,
    @Res({ passthrough: true }) response: Response,
  ): Promise<StreamableFile> {
    return csvDownload(`ledger-${query.account}-${query.currency}`, this.reports.ledgerCsv(tx, query), response);
  }
}
