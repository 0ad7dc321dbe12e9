import { Injectable } from '@nestjs/common';
import { Ledger, type NewEvent } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, groupBy, NotFound, pageById, requireId, type Page } from '#foundation';
import type { Entitlement, EntitlementQuery } from './entitlement.js';
import {
  activateEntitlements,
  expireEntitlements,
  listEntitlements,
  lockEntitlements,
  readEntitlement,
} from './entitlements.sql.js';
import { extend, type Grant } from './grant.js';

@Injectable()
export class Entitlements {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** One that is still active is extended from its end. Any other starts now. */
  async grant(
    tx: EntityManager,
    order: { id: string; customerRef: string },
    grants: (Grant & { quantity: number })[],
  ): Promise<void> {
    if (grants.length === 0) return;
    const now = this.clock.now();
    const byKey = groupBy(grants, ({ key }) => key);
    const events: NewEvent[] = [];
    const granted = (await lockEntitlements(tx, order.customerRef, [...byKey.keys()], now)).map((stored) => {
      const { state } = asOf(now, stored);
      if (state !== stored.state) events.push(eventOf('expired', stored));
      let expiresAt = state === 'active' ? stored.expiresAt : now;
      for (const { duration, quantity } of byKey.get(stored.key) ?? [])
        expiresAt = extend(expiresAt, duration, quantity);
      const entitlement = { ...stored, expiresAt };
      events.push(eventOf(state === 'active' ? 'extended' : 'granted', entitlement, order.id));
      return entitlement;
    });
    await activateEntitlements(tx, granted);
    await this.ledger.append(tx, events);
  }

  /** Expires those of `ids` that are still active and whose time is up. Answers how many. */
  async expire(tx: EntityManager, ids: string[], now: Date): Promise<number> {
    const expired = await expireEntitlements(tx, ids, now);
    await this.ledger.append(
      tx,
      expired.map((entitlement) => eventOf('expired', entitlement)),
    );
    return expired.length;
  }

  async get(tx: EntityManager, id: string): Promise<Entitlement> {
    const entitlement = await readEntitlement(tx, requireId('entitlement', id));
    if (!entitlement) throw new NotFound('entitlement', id);
    return asOf(this.clock.now(), entitlement);
  }

  async list(tx: EntityManager, query: EntitlementQuery = {}): Promise<Page<Entitlement>> {
    const page = await pageById(query, (afterId, count) => listEntitlements(tx, query, afterId, count));
    const now = this.clock.now();
    return { ...page, data: page.data.map((entitlement) => asOf(now, entitlement)) };
  }
}

function asOf(now: Date, entitlement: Entitlement): Entitlement {
  return entitlement.state === 'active' && entitlement.expiresAt <= now
    ? { ...entitlement, state: 'expired' }
    : entitlement;
}

function eventOf(change: string, { id, customerRef, key, expiresAt }: Entitlement, orderId?: string): NewEvent {
  return { type: `entitlement.${change}`, data: { entitlementId: id, customerRef, key, expiresAt, orderId } };
}
