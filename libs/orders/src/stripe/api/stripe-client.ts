import type Stripe from 'stripe';
import { SECOND } from '#foundation';
import { ProviderDown, ProviderRefused } from '../../providers/payment-provider.js';
import { loadSdk } from './sdk.js';

const TIMEOUT = 10 * SECOND;
const KEYS_FOR_ONE_CHANGE = 5;

type StripeError = InstanceType<typeof Stripe.errors.StripeError>;

/** Calls Stripe with one workspace's key, and sorts failures into refusals and outages. */
export class StripeClient {
  constructor(
    private readonly secretKey: () => string,
    private readonly apiUrl?: string,
  ) {}

  async call<Result>(signal: AbortSignal, request: (stripe: Stripe) => Promise<Result>): Promise<Result> {
    const Sdk = await loadSdk();
    const fetchUntilAborted: typeof fetch = (url, init) =>
      fetch(url, { ...init, signal: init?.signal ? AbortSignal.any([signal, init.signal]) : signal });
    const stripe = new Sdk(this.secretKey(), {
      ...(this.apiUrl !== undefined && addressOf(new URL(this.apiUrl))),
      httpClient: Sdk.createFetchHttpClient(fetchUntilAborted),
      telemetry: false,
      timeout: TIMEOUT,
      // The caller tries again in its own time. The SDK's pauses would hold up a workspace's other records.
      maxNetworkRetries: 0,
    });
    try {
      return await request(stripe);
    } catch (error) {
      throw error instanceof Sdk.errors.StripeError ? explain(error) : error;
    }
  }

  /**
   * Calls under an idempotency key. Stripe replays a key's failure, even a 500, for a day, so a replayed failure moves
   * on to the next of a fixed series of keys. Every repeat walks the same series, and ends at the same success.
   */
  change<Result>(
    signal: AbortSignal,
    key: string,
    request: (stripe: Stripe, options: Stripe.RequestOptions) => Promise<Result>,
  ): Promise<Result> {
    return this.call(signal, async (stripe) => {
      for (let n = 1; ; n++) {
        try {
          return await request(stripe, { idempotencyKey: `tickwork-${key}-${n}` });
        } catch (error) {
          const isReplay = (error as Partial<StripeError>).headers?.['idempotent-replayed'] === 'true';
          if (!isReplay || n === KEYS_FOR_ONE_CHANGE) throw error;
        }
      }
    });
  }
}

function addressOf({ protocol, hostname, port }: URL): Stripe.StripeConfig {
  const isPlain = protocol === 'http:';
  return { protocol: isPlain ? 'http' : 'https', host: hostname, port: port || (isPlain ? 80 : 443) };
}

/** Only a refusal keeps Stripe's own words, since those of a 401 or 403 quote part of the key. */
function explain({ type, statusCode, code, param, message, requestId }: StripeError): Error {
  const request = requestId ? ` (request ${requestId})` : '';
  const down = (cause: string): Error => new ProviderDown(cause + request);
  if (type === 'StripeAuthenticationError') return down('Stripe turned the secret key down');
  if (type === 'StripePermissionError') return down('The secret key lacks a permission at Stripe');
  if (type === 'StripeRateLimitError') return down('Stripe is limiting requests');
  if (code === 'resource_missing' && (statusCode === 404 || param === 'payment_intent')) {
    // Whether it was paid is unknown, so this must not count as a no.
    return down('Stripe does not know this payment: the secret key may be for another account or mode');
  }
  if (type === 'StripeInvalidRequestError' || type === 'StripeCardError') {
    return new ProviderRefused(message + request);
  }
  return down(statusCode ? `Stripe answered ${statusCode}` : 'Stripe gave no usable answer');
}
