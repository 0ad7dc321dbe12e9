import type Stripe from 'stripe';
import { DAY, HOUR, MINUTE, SECOND } from '#foundation';
import type { SessionRequest } from '../../providers/payment-provider.js';
import { refuseUnchargeable, toStripeAmount } from './amounts.js';

// Stripe allows 30 minutes to 24 hours by its own clock. The margins are for a repeated request, and for skew.
const SHORTEST_SESSION = HOUR;
const LONGEST_SESSION = DAY - 10 * MINUTE;
const MAX_QUANTITY = 999_999;

/** A repeat under one idempotency key must send the same parameters, so nothing here reads the clock. */
export function sessionParameters(request: SessionRequest, workspaceId: string): Stripe.Checkout.SessionCreateParams {
  const { currency, checkoutId } = request;
  refuseUnchargeable(request.amount, currency);
  const metadata = { ...marksOf(workspaceId, request.paymentId), tickwork_checkout: checkoutId };
  const startedAt = request.startedAt.getTime();
  const lifetime = Math.min(Math.max(request.expiresAt.getTime() - startedAt, SHORTEST_SESSION), LONGEST_SESSION);
  return {
    mode: 'payment',
    client_reference_id: checkoutId,
    line_items: request.items.map(({ name, quantity, unitAmount }) =>
      quantity > MAX_QUANTITY
        ? lineItem(`${quantity} × ${name}`, 1, quantity * unitAmount, currency)
        : lineItem(name, quantity, unitAmount, currency),
    ),
    success_url: request.successUrl,
    cancel_url: request.cancelUrl,
    expires_at: Math.ceil((startedAt + lifetime) / SECOND),
    // The customer pays the checkout's own total and currency, whatever the account's default is.
    adaptive_pricing: { enabled: false },
    metadata,
    payment_intent_data: { metadata },
  };
}

/** Metadata that tells a workspace's objects from all else in the same Stripe account. */
export function marksOf(workspaceId: string, paymentId: string): Record<string, string> {
  return { tickwork_workspace: workspaceId, tickwork_payment: paymentId };
}

function lineItem(
  name: string,
  quantity: number,
  unitAmount: number,
  currency: string,
): Stripe.Checkout.SessionCreateParams.LineItem {
  return {
    quantity,
    price_data: {
      currency: currency.toLowerCase(),
      unit_amount: toStripeAmount(unitAmount, currency),
      product_data: { name },
    },
  };
}
