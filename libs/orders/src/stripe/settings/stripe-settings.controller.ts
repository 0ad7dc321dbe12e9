import { Body, Controller, Delete, Get, HttpCode, Put } from '@nestjs/common';
import { ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { Tx, WorkspaceId, WorkspaceRoutes } from 'tickwork/tenancy';
import type { EntityManager } from 'typeorm';
import { StripeSettings } from './stripe-settings.js';
import { StripeCredentials, StripeSetup } from './stripe-setup.js';

@ApiTags('Stripe')
@WorkspaceRoutes()
@Controller('v1/stripe')
export class StripeSettingsController {
  constructor(private readonly settings: StripeSettings) {}

  @Put()
  @ApiOperation({ summary: 'Set Stripe up, or replace its secrets' })
  @ApiOkResponse({ type: StripeSetup })
  put(
    @Tx() tx: EntityManager,
    @WorkspaceId() workspaceId: string,
    @Body() credentials: StripeCredentials,
  ): Promise<StripeSetup> {
    return this.settings.put(tx, workspaceId, credentials);
  }

  @Get()
  @ApiOperation({ summary: 'Read how Stripe is set up, without its secrets' })
  @ApiOkResponse({ type: StripeSetup })
  get(@Tx() tx: EntityManager): Promise<StripeSetup> {
    return this.settings.get(tx);
  }

  @Delete()
  @HttpCode(204)
  @ApiOperation({ summary: `Remove Stripe's secrets` })
  remove(@Tx() tx: EntityManager): Promise<void> {
    return this.settings.remove(tx);
  }
}
