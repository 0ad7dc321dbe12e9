import type Stripe from 'stripe';
import { ProviderDown, type Session } from '../../providers/payment-provider.js';
import { fromStripeAmount } from './amounts.js';

const FAILED_INTENTS: string[] = ['requires_payment_method', 'canceled'];

export function toSession(session: Stripe.Checkout.Session): Session {
  const { id, amount_total: total, payment_intent: intent } = session;
  if (typeof id !== 'string' || !Number.isSafeInteger(total) || typeof session.currency !== 'string') {
    throw new ProviderDown('Stripe sent a session without an id, a total or a currency');
  }
  const currency = session.currency.toUpperCase();
  const state = stateOf(session);
  const reference = state === 'paid' ? (typeof intent === 'string' ? intent : intent?.id) : undefined;
  return { id, state, amount: fromStripeAmount(Number(total), currency), currency, reference };
}

function stateOf({ status, payment_status, payment_intent: intent }: Stripe.Checkout.Session): Session['state'] {
  if (status === 'open') return 'open';
  if (status === 'expired') return 'expired';
  if (status !== 'complete') throw new ProviderDown('Stripe sent a session in a state that is not known');
  if (payment_status === 'paid' || payment_status === 'no_payment_required') return 'paid';
  // A delayed payment that fails leaves its session complete and unpaid for ever. Only the intent tells.
  return typeof intent === 'object' && intent && FAILED_INTENTS.includes(intent.status) ? 'expired' : 'processing';
}
