import { ProviderRefused } from '../../providers/payment-provider.js';

/** Stripe's decimal places less those of ISO 4217, where they differ. */
const EXTRA_DECIMALS: Record<string, number> = { ISK: 2, MGA: -2 };
const THREE_DECIMALS = ['BHD', 'JOD', 'KWD', 'OMR', 'TND'];
/** Stripe's documentation gives UGX two different units, and none to the others. A guess could overcharge. */
const UNIT_UNKNOWN = ['CLF', 'IQD', 'LYD', 'UGX', 'UYI', 'UYW'];
const MAX_STRIPE_AMOUNT = 999_999_999_999;

const shift = (amount: number, places: number): number => (places < 0 ? amount / 10 ** -places : amount * 10 ** places);

export function toStripeAmount(amount: number, currency: string): number {
  const converted = shift(amount, EXTRA_DECIMALS[currency] ?? 0);
  if (!Number.isInteger(converted)) throw new ProviderRefused(`Stripe charges ${currency} in whole units only`);
  return converted;
}

export function fromStripeAmount(amount: number, currency: string): number {
  return shift(amount, -(EXTRA_DECIMALS[currency] ?? 0));
}

/** Lower limits depend on the account and the payment method, and are left to Stripe. */
export function refuseUnchargeable(total: number, currency: string): void {
  if (UNIT_UNKNOWN.includes(currency)) {
    throw new ProviderRefused(`${currency} cannot be charged through Stripe, whose unit for it is not certain`);
  }
  if (THREE_DECIMALS.includes(currency) && total % 10 !== 0) {
    throw new ProviderRefused(`Stripe needs a total in ${currency} to be a multiple of 10 minor units`);
  }
  if (toStripeAmount(total, currency) > MAX_STRIPE_AMOUNT) {
    throw new ProviderRefused('The total has more than the 12 digits that Stripe can charge');
  }
}
