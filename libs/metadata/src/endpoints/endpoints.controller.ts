import { Body, Controller, Delete, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Endpoint, NewEndpoint } from './endpoint.js';
import { Endpoints } from './endpoints.js';

@ApiTags('Endpoints')
@WorkspaceRoutes()
@Controller('v1/endpoints')
export class EndpointsController {
  constructor(private readonly endpoints: Endpoints) {}

  @Post()
  @ApiOperation({ summary: 'Subscribe an endpoint to event types' })
  @ApiCreatedResponse({ type: Endpoint })
  create(@Tx() tx: EntityManager, @Body() endpoint: NewEndpoint): Promise<Endpoint> {
    return this.endpoints.create(tx, endpoint);
  }

  @Get()
  @ApiOperation({ summary: 'List endpoints, oldest first' })
  @ApiPage(Endpoint)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Endpoint>> {
    return this.endpoints.list(tx, query);
  }

  @Delete(':id')
  @HttpCode(204)
  @ApiOperation({ summary: 'Remove an endpoint and discard its outbox entries' })
  remove(@Tx() tx: EntityManager, @Param('id') id: string): Promise<void> {
    return this.endpoints.remove(tx, id);
  }
}
