import type Stripe from 'stripe';
import {
  ProviderDown,
  ProviderRefused,
  type ProviderAccount,
  type Refund,
  type RefundRequest,
  type Session,
  type SessionRequest,
} from '../../providers/payment-provider.js';
import { toStripeAmount } from './amounts.js';
import { toRefund, wholeRefund } from './refund-state.js';
import { marksOf, sessionParameters } from './session-parameters.js';
import { toSession } from './session-state.js';
import type { StripeClient } from './stripe-client.js';

const MAX_REFUNDS = 1000;

export class StripeAccount implements ProviderAccount {
  constructor(
    private readonly client: StripeClient,
    private readonly workspaceId: string,
  ) {}

  async createSession(request: SessionRequest, signal: AbortSignal): Promise<Session & { url: string }> {
    const parameters = sessionParameters(request, this.workspaceId);
    const session = await this.client.change(signal, `session-${request.paymentId}`, (stripe, options) =>
      stripe.checkout.sessions.create(parameters, options),
    );
    if (!session.url) throw new ProviderDown('Stripe sent a session without a URL');
    return { ...toSession(session), url: session.url };
  }

  async lookUpSession(sessionId: string, signal: AbortSignal): Promise<Session> {
    const expand = ['payment_intent'];
    return toSession(
      await this.client.call(signal, ({ checkout }) => checkout.sessions.retrieve(sessionId, { expand })),
    );
  }

  async expireSession(sessionId: string, signal: AbortSignal): Promise<Session> {
    try {
      return toSession(await this.client.call(signal, ({ checkout }) => checkout.sessions.expire(sessionId)));
    } catch (error) {
      if (!(error instanceof ProviderRefused)) throw error;
      const session = await this.lookUpSession(sessionId, signal);
      if (session.state === 'open') throw new ProviderDown(error.message);
      return session;
    }
  }

  async refund(request: RefundRequest, signal: AbortSignal): Promise<Refund> {
    const { paymentId, reference, amount } = request;
    if (amount === 0) return { id: reference, state: 'succeeded' };
    // With no amount, Stripe gives back whatever is left, and refuses when nothing is.
    const parameters = { payment_intent: reference, metadata: marksOf(this.workspaceId, paymentId) };
    try {
      return toRefund(
        await this.client.change(signal, `refund-${paymentId}`, ({ refunds }, options) =>
          refunds.create(parameters, options),
        ),
      );
    } catch (error) {
      const madeMeanwhile = error instanceof ProviderRefused && (await this.findRefund(request, signal));
      if (madeMeanwhile) return madeMeanwhile;
      throw error;
    }
  }

  async findRefund({ reference, amount, currency }: RefundRequest, signal: AbortSignal): Promise<Refund | undefined> {
    if (amount === 0) return undefined;
    return wholeRefund(await this.listRefunds(reference, signal), toStripeAmount(amount, currency));
  }

  /** Newest first. */
  listRefunds(intent: string, signal: AbortSignal): Promise<Stripe.Refund[]> {
    return this.client.call(signal, ({ refunds }) =>
      refunds.list({ payment_intent: intent, limit: 100 }).autoPagingToArray({ limit: MAX_REFUNDS }),
    );
  }
}
