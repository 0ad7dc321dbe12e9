import { OrdersSecretsSweep, ResealStripeCredentials } from './secrets-sweep.js';
import { StripeSettingsController } from './settings/stripe-settings.controller.js';
import { StripeSettings } from './settings/stripe-settings.js';
import { StripeProvider } from './stripe-provider.js';
import { ReturnedRefunds } from './webhooks/returned-refunds.js';
import { StripeWebhooksController } from './webhooks/stripe-webhooks.controller.js';
import { StripeWebhooks } from './webhooks/stripe-webhooks.js';

export const stripeServices = [StripeSettings, StripeWebhooks];

export const stripeProviders = [
  ...stripeServices,
  StripeProvider,
  ReturnedRefunds,
  OrdersSecretsSweep,
  ResealStripeCredentials,
];

export const stripeControllers = [StripeSettingsController, StripeWebhooksController];
