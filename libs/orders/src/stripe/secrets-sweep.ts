import { Injectable } from '@nestjs/common';
import { Sweep } from 'tickwork/scheduling';
import { ResealPass } from 'tickwork/tenancy';
import { CREDENTIALS } from './settings/stripe-settings.sql.js';

@Injectable()
export class ResealStripeCredentials extends ResealPass {
  readonly name = 'reseal-stripe-credentials';
  protected readonly sealed = CREDENTIALS;
}

@Sweep('orders.secrets', { timing: { kind: 'cron', expression: '10 4 * * *' }, passes: [ResealStripeCredentials] })
export class OrdersSecretsSweep {}
