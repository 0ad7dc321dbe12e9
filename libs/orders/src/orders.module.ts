import { Module } from '@nestjs/common';
import { Checkouts } from './checkouts/checkouts.js';
import { Entitlements } from './entitlements/entitlements.js';
import { ExpireCheckouts, ExpireEntitlements, OrdersSweep } from './orders-sweep.js';
import { Orders } from './orders/orders.js';
import { Payments } from './payments/payments.js';
import { Products } from './products/products.js';

const services = [Products, Checkouts, Payments, Orders, Entitlements];

/** Selling, and the sweep that frees what is abandoned. Needs `SchedulingModule` and `MetadataModule`. */
@Module({ providers: [...services, OrdersSweep, ExpireCheckouts, ExpireEntitlements], exports: services })
export class OrdersModule {}
