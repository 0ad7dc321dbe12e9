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
import { readProducts } from '../products/products.sql.js';
import { lockStock, moveStock } from '../products/stock.sql.js';
import { ENDINGS, type Checkout, type Ending, type NewCheckout } from './checkout.js';
import {
  endCheckouts,
  insertCheckout,
  listCheckouts,
  lockAbandoned,
  readCheckout,
  type CheckoutSummary,
} from './checkouts.sql.js';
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
      ...{ id: newId(now), customerRef, state: 'open', expiresAt: expiryOf(expiresAt, now), createdAt: now },
      ...price(
        items,
        await readProducts(
          tx,
          items.map((item) => item.productId),
        ),
      ),
    };
    await insertCheckout(tx, checkout);
    await this.ledger.append(tx, [eventOf('opened', checkout)]);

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
    await moveStock(tx, 'reserve', levels);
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

  async cancel(tx: EntityManager, id: string): Promise<Checkout> {
    const checkout = await this.get(tx, id, { lock: true });
    if (checkout.state === 'open') await this.end(tx, [checkout.id], 'cancelled');
    else if (checkout.state !== 'cancelled')
      throw new Conflict(`This checkout is ${checkout.state}, so it cannot be cancelled`);
    return { ...checkout, state: 'cancelled' };
  }

  /** Expires those of `ids` that are still open and whose time is up. Answers how many. */
  async expire(tx: EntityManager, ids: string[], now: Date): Promise<number> {
    return this.end(tx, await lockAbandoned(tx, ids, now), 'expired');
  }

  /** The only way out of `open`, for checkouts that the caller has locked. Answers how many took it. */
  async end(tx: EntityManager, ids: string[], ending: Ending): Promise<number> {
    const ended = await endCheckouts(tx, ids, ending, this.clock.now());
    await this.ledger.append(
      tx,
      ended.map((checkout) => eventOf(ending, checkout)),
    );
    await moveStock(
      tx,
      ENDINGS[ending],
      await lockStock(
        tx,
        ended.map(({ id }) => id),
      ),
    );
    return ended.length;
  }
}

function expiryOf(given: string | undefined, now: Date): Date {
  const expiresAt = toInstant(given ?? new Date(now.getTime() + USUAL_LIFETIME), 'expiresAt');
  const lifetime = expiresAt.getTime() - now.getTime();
  if (lifetime <= 0 || lifetime > LONGEST_LIFETIME) {
    throw new InvalidInput('expiresAt', `must be in the future, and within 30 days of ${now.toISOString()}`);
  }
  return expiresAt;
}

function eventOf(change: 'opened' | Ending, { id, customerRef, total, currency }: CheckoutSummary): NewEvent {
  return { type: `checkout.${change}`, data: { checkoutId: id, customerRef, total, currency } };
}
