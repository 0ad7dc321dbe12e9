import type Stripe from 'stripe';
import type { Refund } from '../../providers/payment-provider.js';

type StripeRefund = Pick<Stripe.Refund, 'id' | 'status' | 'amount'>;

export function toRefund({ id, status }: StripeRefund): Refund {
  if (status === 'succeeded') return { id, state: 'succeeded' };
  return { id, state: status === 'failed' || status === 'canceled' ? 'failed' : 'pending' };
}

/** How the refund of all of `total` stands, given a payment's refunds, newest first. People may make them in parts. */
export function wholeRefund(refunds: StripeRefund[], total: number): Refund | undefined {
  const inState = (state: Refund['state']): StripeRefund[] => refunds.filter((one) => toRefund(one).state === state);
  const sum = (some: StripeRefund[]): number => some.reduce((amount, one) => amount + one.amount, 0);
  const [succeeded, pending] = [inState('succeeded'), inState('pending')];
  const left = total - sum(succeeded) - sum(pending);
  const deciding = left > 0 ? inState('failed').find(({ amount }) => amount >= left) : (pending[0] ?? succeeded[0]);
  return deciding && toRefund(deciding);
}
