import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, newId, NotFound, pageById, requireId, type Page } from '#foundation';
import type { Checkout } from '../checkouts/checkout.js';
import { Checkouts } from '../checkouts/checkouts.js';
import { Entitlements } from '../entitlements/entitlements.js';
import type { Order, OrderQuery } from './order.js';
import { insertOrder, listOrders, readOrder } from './orders.sql.js';

@Injectable()
export class Orders {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly entitlements: Entitlements,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Completes an open checkout that the caller has locked, and makes and fulfils its order. */
  async fulfil(tx: EntityManager, checkout: Checkout, paymentId: string): Promise<Order> {
    const now = this.clock.now();
    const { id: checkoutId, customerRef, items, total, currency } = checkout;
    const facts = { checkoutId, paymentId, customerRef, total, currency };
    const order: Order = { id: newId(now), ...facts, items, state: 'fulfilled', createdAt: now };
    await insertOrder(tx, order);
    await this.checkouts.end(tx, [checkoutId], 'completed');
    await this.ledger.append(tx, [{ type: 'order.fulfilled', data: { orderId: order.id, ...facts } }]);
    const grants = items.flatMap(({ entitlement, quantity }) => (entitlement ? { ...entitlement, quantity } : []));
    await this.entitlements.grant(tx, order, grants);
    return order;
  }

  async get(tx: EntityManager, id: string): Promise<Order> {
    const order = await readOrder(tx, requireId('order', id));
    if (!order) throw new NotFound('order', id);
    return order;
  }

  list(tx: EntityManager, query: OrderQuery = {}): Promise<Page<Order>> {
    return pageById(query, (afterId, count) => listOrders(tx, query, afterId, count));
  }
}
