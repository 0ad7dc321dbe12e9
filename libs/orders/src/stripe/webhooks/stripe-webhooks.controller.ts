import { Controller, HttpCode, Param, Post, Req, type RawBodyRequest } from '@nestjs/common';
import { ApiHeader, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Request } from 'express';
import { PublicRoutes } from 'tickwork/tenancy';
import { Refusal } from '#foundation';
import { WEBHOOKS_PATH } from '../settings/stripe-settings.js';
import { StripeWebhooks } from './stripe-webhooks.js';

@ApiTags('Stripe')
@PublicRoutes()
@Controller(WEBHOOKS_PATH)
export class StripeWebhooksController {
  constructor(private readonly webhooks: StripeWebhooks) {}

  @Post(':workspaceId')
  @HttpCode(204)
  @ApiOperation({ summary: 'Take an event from Stripe, whose signature stands in for a key' })
  @ApiHeader({ name: 'Stripe-Signature', required: true })
  receive(@Param('workspaceId') workspaceId: string, @Req() request: RawBodyRequest<Request>): Promise<void> {
    if (request.body === undefined) throw new Refusal(415, 'The body must be JSON, as Stripe sends it');
    if (!request.rawBody) throw new Error(`Stripe's webhooks need an app that is created with { rawBody: true }`);
    return this.webhooks.receive(workspaceId, request.rawBody, request.get('Stripe-Signature') ?? '');
  }
}
