import { Injectable } from '@nestjs/common';
import { Ledger, type NewEvent } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import {
  Clock,
  Conflict,
  DAY,
  InvalidInput,
  MINUTE,
  newId,
  NotFound,
  pageById,
  requireId,
  toInstant,
} from '#foundation';
import type { Page, PageRequest } from '#foundation';
import { askAboutPendingNow } from '../payments/payments.sql.js';
import { readProducts } from '../products/products.sql.js';
import { lockStock, moveStock } from '../products/stock.sql.js';
import { CHECKOUT_CHANGES } from '../state-changes.js';
import type { Checkout, NewCheckout } from './checkout.js';
import { endCheckouts, insertCheckout, listCheckouts, readCheckout, type CheckoutSummary } from './checkouts.sql.js';
import { price } from './pricing.js';

const USUAL_LIFETIME = 30 * MINUTE;
const LONGEST_LIFETIME = 30 * DAY;

@Injectable()
export class Checkouts {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  async create(tx: EntityManager, { customerRef, items, expiresAt }: NewCheckout): Promise<Checkout> {
    const now = this.clock.now();
    const checkout: Checkout = {
      ...{
        id: newId(now),
        customerRef,
        state: CHECKOUT_CHANGES.open.to,
        payment: 'none',
        expiresAt: expiryOf(expiresAt, now),
        createdAt: now,
      },
      ...price(
        items,
        await readProducts(
          tx,
          items.map((item) => item.productId),
        ),
      ),
    };
    await insertCheckout(tx, checkout);
    await this.ledger.append(tx, [eventOf(CHECKOUT_CHANGES.open.event, checkout)]);

    // Last, so that buyers of one product wait for each other as briefly as they can.
    const levels = await lockStock(tx, [checkout.id]);
    const short = levels.find(({ quantity, available }) => quantity > available);
    if (short) {
      const { id: productId, sku, quantity, available } = short;
      throw new Conflict(`Not enough stock of ${sku}: ${quantity} wanted, ${available} available`, {
        productId,
        available,
      });
    }
    await moveStock(tx, CHECKOUT_CHANGES.open.stock, levels);
    return checkout;
  }

  async get(tx: EntityManager, id: string, { lock = false } = {}): Promise<Checkout> {
    const checkout = await readCheckout(tx, requireId('checkout', id), { lock });
    if (!checkout) throw new NotFound('checkout', id);
    return checkout;
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Checkout>> {
    return pageById(page, (afterId, count) => listCheckouts(tx, afterId, count));
  }

  /** The next sweep closes a hosted payment that is pending, and refunds it if it has been paid meanwhile. */
  async cancel(tx: EntityManager, id: string): Promise<Checkout> {
    const checkout = await this.get(tx, id, { lock: true });
    if (checkout.state === 'cancelled') return checkout;
    const now = this.clock.now();
    if ((await this.end(tx, [checkout.id], 'cancel', now)).length === 0) {
      throw new Conflict(`This checkout is ${standingOf(checkout)}, so it cannot be cancelled`);
    }
    if (checkout.payment === 'pending') await askAboutPendingNow(tx, checkout.id, now);
    return { ...checkout, state: 'cancelled' };
  }

  /** Expires those of `ids` that are still open, with no payment under way, and whose time is up. Answers how many. */
  async expire(tx: EntityManager, ids: string[], now: Date): Promise<number> {
    return (await this.end(tx, ids, 'expire', now)).length;
  }

  /** The only way out of `open`. Answers with the ids of those that took it. */
  async end(tx: EntityManager, ids: string[], ending: 'complete' | 'expire' | 'cancel', now: Date): Promise<string[]> {
    const change = CHECKOUT_CHANGES[ending];
    const ended = await endCheckouts(tx, ids, ending, change, now);
    if (ended.length === 0) return [];
    const endedIds = ended.map(({ id }) => id);
    const events = ended.map((checkout) => eventOf(change.event, checkout));
    await this.ledger.append(tx, events);
    await moveStock(tx, change.stock, await lockStock(tx, endedIds));
    return endedIds;
  }
}

/** Its state, or `paid` while it waits for its order. Only one that stands `open` can take money. */
export function standingOf({ state, payment }: Checkout): Checkout['state'] | 'paid' {
  return state === 'open' && payment === 'accepted' ? 'paid' : state;
}

function expiryOf(given: string | undefined, now: Date): Date {
  const expiresAt = toInstant(given ?? new Date(now.getTime() + USUAL_LIFETIME), 'expiresAt');
  const lifetime = expiresAt.getTime() - now.getTime();
  if (lifetime <= 0 || lifetime > LONGEST_LIFETIME) {
    throw new InvalidInput('expiresAt', `must be in the future, and within 30 days of ${now.toISOString()}`);
  }
  return expiresAt;
}

function eventOf(type: string, { id, customerRef, total, currency }: CheckoutSummary): NewEvent {
  return { type, data: { checkoutId: id, customerRef, total, currency } };
}
