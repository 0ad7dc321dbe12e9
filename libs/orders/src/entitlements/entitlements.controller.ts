import { Controller, Get, Param, Query } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { ApiPage, Tx, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import type { Page } from '#foundation';
import { Access, AccessQuery, Entitlement, EntitlementQuery } from './entitlement.js';
import { Entitlements } from './entitlements.js';

@ApiTags('Entitlements')
@WorkspaceRoutes()
@Controller('v1/entitlements')
export class EntitlementsController {
  constructor(private readonly entitlements: Entitlements) {}

  @Get()
  @ApiOperation({ summary: 'List entitlements, oldest first' })
  @ApiPage(Entitlement)
  list(@Tx() tx: EntityManager, @Query() query: EntitlementQuery): Promise<Page<Entitlement>> {
    return this.entitlements.list(tx, query);
  }

  @Get('check')
  @ApiOperation({ summary: 'Tell whether a customer has an entitlement at this instant' })
  @ApiOkResponse({ type: Access })
  check(@Tx() tx: EntityManager, @Query() query: AccessQuery): Promise<Access> {
    return this.entitlements.check(tx, query);
  }

  @Get(':id')
  @ApiOperation({ summary: 'Read an entitlement' })
  @ApiOkResponse({ type: Entitlement })
  get(@Tx() tx: EntityManager, @Param('id') id: string): Promise<Entitlement> {
    return this.entitlements.get(tx, id);
  }
}
