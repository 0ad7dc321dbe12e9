import { Body, Controller, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Account, AccountChange, NewAccount } from './account.js';
import { Accounts } from './accounts.js';

@ApiTags('Accounts')
@WorkspaceRoutes()
@Controller('v1/books/accounts')
export class AccountsController {
  constructor(private readonly accounts: Accounts) {}

  @Post()
  @ApiOperation({ summary: 'Add an account to the chart' })
  @ApiCreatedResponse({ type: Account })
  create(@Tx() tx: EntityManager, @Body() account: NewAccount): Promise<Account> {
    return this.accounts.create(tx, account);
  }

  @Get()
  @ApiOperation({ summary: 'List the chart of accounts, in order of their codes' })
  @ApiPage(Account)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Account>> {
    return this.accounts.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read an account' })
  @ApiOkResponse({ type: Account })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Account> {
    return this.accounts.get(tx, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Give an account another code or name' })
  @ApiOkResponse({ type: Account })
  change(@Tx() tx: EntityManager, @Param('id') id: string, @Body() change: AccountChange): Promise<Account> {
    return this.accounts.change(tx, id, change);
  }
}
