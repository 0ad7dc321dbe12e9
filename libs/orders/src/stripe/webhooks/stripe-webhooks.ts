import { Injectable } from '@nestjs/common';
import type Stripe from 'stripe';
import { Doors } from 'tickwork/tenancy';
import { Clock, isId } from '#foundation';
import { ProviderInbox } from '../../providers/provider-inbox.js';
import { toSession } from '../api/session-state.js';
import { notSetUp, StripeSettings } from '../settings/stripe-settings.js';
import { selectSettings } from '../settings/stripe-settings.sql.js';
import { STRIPE } from '../stripe-provider.js';
import { ReturnedRefunds } from './returned-refunds.js';
import { verifyEvent } from './verify-event.js';

@Injectable()
export class StripeWebhooks {
  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
    private readonly settings: StripeSettings,
    private readonly inbox: ProviderInbox,
    private readonly returnedRefunds: ReturnedRefunds,
  ) {}

  /** `body` is the request's bytes, as they were signed. Events of other types are dropped. */
  async receive(workspaceId: string, body: Buffer, signature: string): Promise<void> {
    const stored = isId(workspaceId) && (await this.doors.workspace(workspaceId, selectSettings));
    if (!stored) throw notSetUp();
    const { webhookSecret } = this.settings.credentials(stored);
    const event = await verifyEvent(body, signature, webhookSecret, this.clock.now());
    switch (event.type) {
      case 'checkout.session.completed':
      case 'checkout.session.expired':
      case 'checkout.session.async_payment_succeeded':
      case 'checkout.session.async_payment_failed':
        return this.forward(stored.workspaceId, event, event.data.object);
      case 'refund.created':
      case 'refund.updated':
      case 'refund.failed':
        return this.returnedRefunds.review(stored, event.data.object);
    }
  }

  private async forward(workspaceId: string, event: Stripe.Event, object: Stripe.Checkout.Session): Promise<void> {
    // Stripe sends an account's events to all of its endpoints, and the account may serve other workspaces and shops.
    if (object.metadata?.tickwork_workspace !== workspaceId) return;
    const session = toSession(object);
    if (event.type === 'checkout.session.async_payment_failed') session.state = 'expired';
    await this.inbox.receive(workspaceId, STRIPE, { id: event.id, session });
  }
}
