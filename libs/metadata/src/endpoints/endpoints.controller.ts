import { Body, Controller, Delete, Get, HttpCode, Param, Patch, Post, Query } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, PageQuery, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Endpoint, EndpointChange, EndpointWithSecret, NewEndpoint, SecretRotation } from './endpoint.js';
import { Endpoints } from './endpoints.js';

@ApiTags('Endpoints')
@WorkspaceRoutes()
@Controller('v1/endpoints')
export class EndpointsController {
  constructor(private readonly endpoints: Endpoints) {}

  @Post()
  @ApiOperation({ summary: 'Subscribe an endpoint to event types' })
  @ApiCreatedResponse({ type: EndpointWithSecret })
  create(@Tx() tx: EntityManager, @Body() endpoint: NewEndpoint): Promise<EndpointWithSecret> {
    return this.endpoints.create(tx, endpoint);
  }

  @Get()
  @ApiOperation({ summary: 'List endpoints, oldest first' })
  @ApiPage(Endpoint)
  list(@Tx() tx: EntityManager, @Query() query: PageQuery): Promise<Page<Endpoint>> {
    return this.endpoints.list(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read an endpoint' })
  @ApiOkResponse({ type: Endpoint })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Endpoint> {
    return this.endpoints.get(tx, id);
  }

  @Patch(':id')
  @ApiOperation({ summary: 'Change the URL or the event types of an endpoint' })
  @ApiOkResponse({ type: Endpoint })
  change(@Tx() tx: EntityManager, @Param('id') id: string, @Body() change: EndpointChange): Promise<Endpoint> {
    return this.endpoints.change(tx, id, change);
  }

  @Post(':id/enable')
  @HttpCode(200)
  @ApiOperation({ summary: 'Enable an endpoint, and send it all that waits' })
  @ApiOkResponse({ type: Endpoint })
  enable(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Endpoint> {
    return this.endpoints.enable(tx, id);
  }

  @Post(':id/disable')
  @HttpCode(200)
  @ApiOperation({ summary: 'Disable an endpoint, whose entries then wait' })
  @ApiOkResponse({ type: Endpoint })
  disable(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Endpoint> {
    return this.endpoints.disable(tx, id);
  }

  @Post(':id/rotate-secret')
  @HttpCode(200)
  @ApiOperation({ summary: 'Give an endpoint a new signing secret' })
  @ApiOkResponse({ type: EndpointWithSecret })
  rotateSecret(
    @Tx() tx: EntityManager,
    @Param('id') id: string,
    @Body() rotation: SecretRotation,
  ): Promise<EndpointWithSecret> {
    return this.endpoints.rotateSecret(tx, id, rotation);
  }

  @Delete(':id')
  @HttpCode(204)
  @ApiOperation({ summary: 'Remove an endpoint and discard its outbox entries' })
  remove(@Tx() tx: EntityManager, @Param('id') id: string): Promise<void> {
    return this.endpoints.remove(tx, id);
  }
}
