import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { AdminRoutes } from '../rest/access.js';
import { ApiPage, PageQuery } from '../rest/lists.js';
import { Tx } from '../rest/request-context.js';
import { CreatedWorkspace, NewWorkspace, Workspace } from './workspace.js';
import { Workspaces } from './workspaces.js';

@ApiTags('Admin: workspaces')
@AdminRoutes()
@Controller('v1/admin/workspaces')
export class WorkspacesController {
  constructor(private readonly workspaces: Workspaces) {}

  @Post()
  @ApiOperation({ summary: 'Create a workspace and its first key' })
  @ApiCreatedResponse({ type: CreatedWorkspace })
  create(@Tx() tx: EntityManager, @Body() { name }: NewWorkspace): Promise<CreatedWorkspace> {
    return this.workspaces.create(tx, name);
  }

  @Get()
  @ApiOperation({ summary: 'List workspaces, oldest first' })
  @ApiPage(Workspace)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Workspace>> {
    return this.workspaces.page(tx, query);
  }
}
