import {
  Body,
  Controller,
  HttpCode,
  Param,
  Post,
  UseGuards,
  type CanActivate,
  type ExecutionContext,
} from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import type { Request } from 'express';
import { WorkspaceId, WorkspaceRoutes } from 'tickwork/tenancy';
import { Order } from '../orders/order.js';
import { Payment } from '../payments/payment.js';
import { NewHostedPayment } from './hosted-payment.js';
import { HostedPayments } from './hosted-payments.js';

/** Recording a key would hold a transaction open while the provider is called. These routes are safe to repeat without one. */
const withoutIdempotencyKey: CanActivate = {
  canActivate(context: ExecutionContext): boolean {
    delete context.switchToHttp().getRequest<Request>().headers['idempotency-key'];
    return true;
  },
};

@ApiTags('Payments')
@WorkspaceRoutes()
@UseGuards(withoutIdempotencyKey)
@Controller('v1/checkouts/:id')
export class HostedPaymentsController {
  constructor(private readonly hosted: HostedPayments) {}

  @Post('hosted-payments')
  @ApiOperation({ summary: `Start a payment on a provider's page, or read the one that is pending` })
  @ApiCreatedResponse({ type: Payment })
  start(
    @WorkspaceId() workspaceId: string,
    @Param('id') id: string,
    @Body() payment: NewHostedPayment,
  ): Promise<Payment> {
    return this.hosted.start(workspaceId, id, payment);
  }

  @Post('complete')
  @HttpCode(200)
  @ApiOperation({ summary: 'Ask the provider whether a checkout is paid, and answer with its order' })
  @ApiOkResponse({ type: Order })
  complete(@WorkspaceId() workspaceId: string, @Param('id') id: string): Promise<Order> {
    return this.hosted.complete(workspaceId, id);
  }
}
