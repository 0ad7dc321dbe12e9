import { Injectable } from '@nestjs/common';
import { Ledger, type NewEvent } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, NotFound, pageById, requireId, type Page } from '#foundation';
import { Checkouts } from '../checkouts/checkouts.js';
import { Entitlements } from '../entitlements/entitlements.js';
import { lockStock, moveStock } from '../products/stock.sql.js';
import { ORDER_CHANGES, requireLegal } from '../state-changes.js';
import type { Cancellation, Order, OrderQuery } from './order.js';
import { insertOrders, listOrders, ordersOf, readOrder, saveOrderState } from './orders.sql.js';

@Injectable()
export class Orders {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly entitlements: Entitlements,
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** Completes those of the checkouts that are paid and still open, and answers with their new orders. */
  async place(tx: EntityManager, checkoutIds: string[]): Promise<Order[]> {
    const now = this.clock.now();
    const completed = await this.checkouts.end(tx, checkoutIds, 'complete', now);
    if (completed.length === 0) return [];
    await insertOrders(tx, completed, now);
    const orders = await ordersOf(tx, 'checkout_id', completed);
    const events = orders.map((order) => eventOf('place', order));
    await this.ledger.append(tx, events);
    return orders;
  }

  // The next three take an order that was read under its checkout's lock.

  async fulfil(tx: EntityManager, order: Order): Promise<Order> {
    const fulfilled = await this.change(tx, order, 'fulfil');
    await this.entitlements.grant(tx, order);
    return fulfilled;
  }

  async cancel(tx: EntityManager, order: Order, { restock }: Cancellation): Promise<void> {
    await this.change(tx, order, 'cancel');
    if (restock ?? order.state === 'paid') await moveStock(tx, 'takeBack', await lockStock(tx, [order.checkoutId]));
    if (order.state === 'fulfilled') await this.entitlements.takeBack(tx, order);
  }

  async markRefunded(tx: EntityManager, order: Order): Promise<void> {
    await this.change(tx, order, 'refund');
  }

  async get(tx: EntityManager, id: string): Promise<Order> {
    const order = await readOrder(tx, requireId('order', id));
    if (!order) throw new NotFound('order', id);
    return order;
  }

  list(tx: EntityManager, query: OrderQuery = {}): Promise<Page<Order>> {
    return pageById(query, (afterId, count) => listOrders(tx, query, afterId, count));
  }

  private async change(tx: EntityManager, order: Order, name: keyof typeof ORDER_CHANGES): Promise<Order> {
    const state = requireLegal(ORDER_CHANGES[name], order.state);
    await saveOrderState(tx, order.id, state);
    await this.ledger.append(tx, [eventOf(name, order)]);
    return { ...order, state };
  }
}

function eventOf(change: keyof typeof ORDER_CHANGES, order: Order): NewEvent {
  const { id: orderId, checkoutId, paymentId, customerRef, total, currency } = order;
  return { type: ORDER_CHANGES[change].event, data: { orderId, checkoutId, paymentId, customerRef, total, currency } };
}
