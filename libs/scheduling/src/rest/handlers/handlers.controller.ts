import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiBody, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { AdminRoutes, ApiPage, PageQuery, Tx } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Handlers, type HandlerStatus } from '../../handlers/handlers.js';
import { pageByName } from '../page-by-name.js';
import { Reason } from '../reason.js';
import { HandlerSummary } from './handler.schemas.js';

@ApiTags('Admin: handlers')
@AdminRoutes()
@Controller('v1/admin/handlers')
export class HandlersController {
  constructor(private readonly handlers: Handlers) {}

  @Get()
  @ApiOperation({ summary: 'List handlers by name' })
  @ApiPage(HandlerSummary)
  async list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<HandlerStatus>> {
    return pageByName(await this.handlers.list(tx), query);
  }

  @Post(':name/hold')
  @HttpCode(200)
  @ApiOperation({ summary: `Make a handler's runs wait, in every workspace` })
  @ApiBody({ type: Reason, required: false })
  @ApiOkResponse({ type: HandlerSummary })
  hold(@Tx() tx: EntityManager, @Param('name') name: string, @Body() { reason }: Reason): Promise<HandlerStatus> {
    return this.handlers.hold(tx, name, reason ?? undefined);
  }

  @Post(':name/release')
  @HttpCode(200)
  @ApiOperation({ summary: `Let a held handler's runs go` })
  @ApiOkResponse({ type: HandlerSummary })
  release(@Tx() tx: EntityManager, @Param('name') name: string): Promise<HandlerStatus> {
    return this.handlers.release(tx, name);
  }
}
