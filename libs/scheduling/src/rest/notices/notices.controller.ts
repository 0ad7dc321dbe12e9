import { Body, Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiBody, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { AdminRoutes, ApiPage, PageQuery, Tx } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import type { Notice, NoticeCause } from '../../notices/notice.js';
import { Notices } from '../../notices/notices.js';
import { Acknowledgement, NoticeQuery } from './notice.requests.js';
import { StoredCause, StoredNotice } from './notice.schemas.js';

@ApiTags('Admin: notices')
@AdminRoutes()
@Controller('v1/admin/notices')
export class NoticesController {
  constructor(private readonly notices: Notices) {}

  @Get()
  @ApiOperation({ summary: 'List notices, newest first' })
  @ApiPage(StoredNotice)
  list(@Tx() tx: EntityManager, @Query() query: NoticeQuery): Promise<Page<Notice>> {
    return this.notices.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read a notice' })
  @ApiOkResponse({ type: StoredNotice })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Notice> {
    return this.notices.get(tx, id);
  }

  @Get(':id/causes')
  @ApiOperation({ summary: `List a notice's remaining causes` })
  @ApiPage(StoredCause)
  causes(@Tx() tx: EntityManager, @Param('id') id: string, @Query() query: PageQuery): Promise<Page<NoticeCause>> {
    return this.notices.causes(tx, id, query);
  }

  @Post(':id/acknowledge')
  @HttpCode(200)
  @ApiOperation({ summary: 'Record who is seeing to a notice' })
  @ApiBody({ type: Acknowledgement, required: false })
  @ApiOkResponse({ type: StoredNotice })
  acknowledge(@Tx() tx: EntityManager, @Param('id') id: string, @Body() { by }: Acknowledgement): Promise<Notice> {
    return this.notices.acknowledge(tx, id, by ?? 'admin');
  }
}
