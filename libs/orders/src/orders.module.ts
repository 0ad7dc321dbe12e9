import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Checkouts } from './checkouts/checkouts.js';
import { Entitlements } from './entitlements/entitlements.js';
import { HostedPayments } from './hosted/hosted-payments.js';
import { Settlement } from './hosted/settlement.js';
import { Orders } from './orders/orders.js';
import { PaymentChanges } from './payments/payment-changes.js';
import { Payments } from './payments/payments.js';
import { Refunds } from './payments/refunds.js';
import { Products } from './products/products.js';
import { ProviderInbox } from './providers/provider-inbox.js';
import { Providers } from './providers/providers.js';
import { Inquiries } from './sweep/inquiries.js';
import { OrdersSweep, PASSES } from './sweep/orders-sweep.js';
import { stripeProviders, stripeServices } from './stripe/index.js';

const services = [Products, Checkouts, Payments, HostedPayments, ProviderInbox, Refunds, Orders, Entitlements];

/** Selling, and the sweep that frees what is abandoned. Needs `SchedulingModule` and `MetadataModule`. */
@Module({
  imports: [DiscoveryModule],
  providers: [
    ...services,
    ...stripeProviders,
    PaymentChanges,
    Providers,
    Settlement,
    Inquiries,
    OrdersSweep,
    ...PASSES,
  ],
  exports: [...services, ...stripeServices],
})
export class OrdersModule {}
