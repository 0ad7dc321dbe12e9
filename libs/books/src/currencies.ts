import { code as currencyOf } from 'currency-codes';

/** How many decimals a currency's minor unit has. The list lacks two withdrawn currencies, which had two. */
export function decimalsOf(currency: string): number {
  return currencyOf(currency)?.digits ?? 2;
}
