import { Injectable } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock } from '#foundation';
import { Settlement } from '../hosted/settlement.js';
import type { Order } from '../orders/order.js';
import { paymentOfSession } from '../payments/payments.sql.js';
import { hasEnded, storeNotification } from './inbox.sql.js';
import type { ProviderNotification } from './payment-provider.js';

@Injectable()
export class ProviderInbox {
  constructor(
    private readonly doors: Doors,
    private readonly settlement: Settlement,
    private readonly clock: Clock,
  ) {}

  /**
   * Stores a verified notification and applies it, in transactions of its own: call it with none open. It may be
   * repeated, late, out of order or about a session that is not stored. Once this returns, answer the provider with 2xx.
   * The answer is the order of the session's checkout, if it has one.
   */
  async receive(workspaceId: string, provider: string, notification: ProviderNotification): Promise<Order | undefined> {
    const { session } = notification;
    if (!hasEnded(session)) return undefined;
    await this.doors.workspace(workspaceId, (tx) => storeNotification(tx, provider, notification, this.clock.now()));
    // After that commit, so that either this finds the session, or whoever stores the session finds the notification.
    const paymentId = await this.doors.workspace(workspaceId, (tx) => paymentOfSession(tx, provider, session.id));
    return paymentId ? this.settlement.carryThrough(workspaceId, paymentId) : undefined;
  }
}
