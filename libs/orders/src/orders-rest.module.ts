import { Module } from '@nestjs/common';
import { CheckoutsController } from './checkouts/checkouts.controller.js';
import { EntitlementsController } from './entitlements/entitlements.controller.js';
import { HostedPaymentsController } from './hosted/hosted-payments.controller.js';
import { OrdersModule } from './orders.module.js';
import { OrdersController } from './orders/orders.controller.js';
import { PaymentsController } from './payments/payments.controller.js';
import { ProductsController } from './products/products.controller.js';
import { stripeControllers } from './stripe/index.js';

/** The routes of products, checkouts, payments, orders and entitlements. Needs `TenancyRestModule`. */
@Module({
  imports: [OrdersModule],
  controllers: [
    ProductsController,
    CheckoutsController,
    PaymentsController,
    HostedPaymentsController,
    OrdersController,
    EntitlementsController,
    ...stripeControllers,
  ],
})
export class OrdersRestModule {}
