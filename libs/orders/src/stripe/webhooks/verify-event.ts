import type Stripe from 'stripe';
import { InvalidInput } from '#foundation';
import { loadSdk } from '../api/sdk.js';

const TOLERANCE_SECONDS = 300;

export async function verifyEvent(body: Buffer, signature: string, secret: string, now: Date): Promise<Stripe.Event> {
  const { webhooks } = await loadSdk();
  try {
    return webhooks.constructEvent(body, signature, secret, TOLERANCE_SECONDS, undefined, now.getTime());
  } catch {
    // The SDK's message can tell of the secret, and anyone can call this route.
    throw new InvalidInput(
      'Stripe-Signature',
      `must sign this snapshot event with the workspace's webhook secret, within the last ${TOLERANCE_SECONDS} seconds`,
    );
  }
}
