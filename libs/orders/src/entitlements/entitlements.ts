import { Injectable } from '@nestjs/common';
import { Ledger, type NewEvent } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, groupBy, NotFound, pageById, requireId, type Page } from '#foundation';
import { ENTITLEMENT_CHANGES, requireLegal } from '../state-changes.js';
import type { Access, AccessQuery, Entitlement, EntitlementQuery } from './entitlement.js';
import {
  findEntitlement,
  listEntitlements,
  lockEntitlements,
  readEntitlement,
  saveEntitlements,
  sweepEntitlements,
} from './entitlements.sql.js';
import { extend, type Grant } from './grant.js';
import { insertPeriods, removePeriod, type Period } from './periods.sql.js';

/** What an order buys. */
export interface Purchase {
  id: string;
  customerRef: string;
  items: { quantity: number; entitlement: Grant | null }[];
}

type ChangeName = keyof typeof ENTITLEMENT_CHANGES;

@Injectable()
export class Entitlements {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  /** One that is still active is extended from its end. Any other starts now. */
  async grant(tx: EntityManager, order: Purchase): Promise<void> {
    const grants = grantsOf(order);
    if (grants.size === 0) return;
    const locked = await lockEntitlements(tx, order.customerRef, [...grants.keys()], this.clock.now());
    // After the lock, so that the time is not from before a change that this waited for.
    const now = this.clock.now();
    const events: NewEvent[] = [];
    const periods: Period[] = [];
    const granted = locked.map((stored) => {
      const current = asOf(now, stored);
      if (current.state !== stored.state) events.push(eventOf('expire', current));
      const change = current.state === 'active' ? 'extend' : 'grant';
      const startsAt = change === 'extend' ? current.expiresAt : now;
      let endsAt = startsAt;
      for (const { duration, quantity } of grants.get(stored.key) ?? []) endsAt = extend(endsAt, duration, quantity);
      const entitlement = changed(current, change, endsAt);
      periods.push({ entitlementId: stored.id, startsAt, endsAt });
      events.push(eventOf(change, entitlement, order.id));
      return entitlement;
    });
    await saveEntitlements(tx, granted);
    await insertPeriods(tx, order.id, periods);
    await this.ledger.append(tx, events);
  }

  /** Takes back the time that this order bought and that has not been used. With none left, it is revoked. */
  async takeBack(tx: EntityManager, order: Purchase): Promise<void> {
    const keys = [...grantsOf(order).keys()];
    if (keys.length === 0) return;
    const locked = await lockEntitlements(tx, order.customerRef, keys, this.clock.now());
    const now = this.clock.now();
    for (const stored of locked) {
      const unused = await removePeriod(tx, stored.id, order.id, now);
      if (unused === 0 || stored.state !== 'active') continue;
      const expiresAt = new Date(stored.expiresAt.getTime() - unused);
      const change = expiresAt > now ? 'shorten' : 'revoke';
      const entitlement = changed(stored, change, expiresAt);
      await saveEntitlements(tx, [entitlement]);
      await this.ledger.append(tx, [eventOf(change, entitlement, order.id)]);
    }
  }

  /** Announces those of `ids` that expire soon, unless that expiry has been announced. Answers how many. */
  announce(tx: EntityManager, ids: string[], now: Date): Promise<number> {
    return this.sweep(tx, 'announce', ids, now);
  }

  /** Expires those of `ids` that are still active and whose time is up. Answers how many. */
  expire(tx: EntityManager, ids: string[], now: Date): Promise<number> {
    return this.sweep(tx, 'expire', ids, now);
  }

  async check(tx: EntityManager, query: AccessQuery): Promise<Access> {
    const stored = await findEntitlement(tx, query);
    const active = stored !== undefined && asOf(this.clock.now(), stored).state === 'active';
    return { active, expiresAt: active ? stored.expiresAt : null };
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

  private async sweep(tx: EntityManager, change: 'announce' | 'expire', ids: string[], now: Date): Promise<number> {
    const events = (await sweepEntitlements(tx, change, ids, now)).map((swept) => eventOf(change, swept));
    await this.ledger.append(tx, events);
    return events.length;
  }
}

function grantsOf({ items }: Purchase): Map<string, (Grant & { quantity: number })[]> {
  const grants = items.flatMap(({ entitlement, quantity }) => (entitlement ? { ...entitlement, quantity } : []));
  return groupBy(grants, ({ key }) => key);
}

function changed(entitlement: Entitlement, name: ChangeName, expiresAt: Date): Entitlement {
  return { ...entitlement, state: requireLegal(ENTITLEMENT_CHANGES[name], entitlement.state), expiresAt };
}

function asOf(now: Date, entitlement: Entitlement): Entitlement {
  return entitlement.state === 'active' && entitlement.expiresAt <= now
    ? { ...entitlement, state: 'expired' }
    : entitlement;
}

function eventOf(change: ChangeName, { id, customerRef, key, expiresAt }: Entitlement, orderId?: string): NewEvent {
  return { type: ENTITLEMENT_CHANGES[change].event, data: { entitlementId: id, customerRef, key, expiresAt, orderId } };
}
