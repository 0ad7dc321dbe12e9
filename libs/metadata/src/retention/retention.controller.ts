import { Body, Controller, Get, Patch, Query } from '@nestjs/common';
import { ApiConflictResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { Retention } from './retention.js';
import { RetentionWindow, WindowChange, WindowPreview, WindowQuery } from './window.js';

@ApiTags('Events')
@WorkspaceRoutes()
@Controller('v1/retention')
export class RetentionController {
  constructor(private readonly retention: Retention) {}

  @Get()
  @ApiOperation({ summary: 'Read how long events stay in the ledger' })
  @ApiOkResponse({ type: RetentionWindow })
  get(@Tx() tx: EntityManager): Promise<RetentionWindow> {
    return this.retention.get(tx);
  }

  @Get('preview')
  @ApiOperation({ summary: 'Count the events that a window would remove' })
  @ApiOkResponse({ type: WindowPreview })
  preview(@Tx() tx: EntityManager, @Query() { days }: WindowQuery): Promise<WindowPreview> {
    return this.retention.preview(tx, days);
  }

  @Patch()
  @ApiOperation({ summary: "Set the workspace's own window" })
  @ApiOkResponse({ type: RetentionWindow })
  @ApiConflictResponse({ description: 'The window would remove events. The answer counts them, as a preview does.' })
  set(@Tx() tx: EntityManager, @Body() change: WindowChange): Promise<RetentionWindow> {
    return this.retention.set(tx, change);
  }
}
