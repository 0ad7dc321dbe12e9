import type Stripe from 'stripe';

let loading: Promise<typeof Stripe> | undefined;

/** The SDK is large, and most processes never need it. */
export function loadSdk(): Promise<typeof Stripe> {
  return (loading ??= import('stripe').then((sdk) => sdk.default));
}
