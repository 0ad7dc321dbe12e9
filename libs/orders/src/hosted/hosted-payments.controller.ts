import { Body, Controller, HttpCode, Param, Post } from '@nestjs/common';
import { ApiCreatedResponse, ApiOkResponse, ApiOperation, ApiTags } from '@nestjs/swagger';
import { WorkspaceId, WorkspaceRoutes } from 'tickwork/tenancy';
import { Order } from '../orders/order.js';
import { Payment } from '../payments/payment.js';
import { NewHostedPayment } from './hosted-payment.js';
import { HostedPayments } from './hosted-payments.js';

@ApiTags('Payments')
@WorkspaceRoutes()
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
