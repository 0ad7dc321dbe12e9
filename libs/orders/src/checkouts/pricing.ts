import { InvalidInput, NotFound, totalOf } from '#foundation';
import { isGrantable, MAX_YEARS } from '../entitlements/grant.js';
import type { Product } from '../products/product.js';
import type { Checkout, NewItem } from './checkout.js';

/** Prices come from the products, never from the request. */
export function price(wanted: NewItem[], products: Product[]): Pick<Checkout, 'items' | 'total' | 'currency'> {
  let currency = '';
  const items = wanted.map(({ productId, quantity }, index) => {
    const product = products.find(({ id }) => id === productId.toLowerCase());
    if (!product) throw new NotFound('product', productId);
    currency ||= product.currency;
    if (product.currency !== currency) {
      throw new InvalidInput(
        `items.${index}.productId`,
        `is priced in ${product.currency}, and the items before it in ${currency}`,
      );
    }
    if (product.entitlement && !isGrantable(product.entitlement.duration, quantity)) {
      throw new InvalidInput(`items.${index}.quantity`, `would buy an entitlement of more than ${MAX_YEARS} years`);
    }
    return { productId: product.id, quantity, unitAmount: product.price, entitlement: product.entitlement };
  });
  return { items, total: totalOf(items, 'items'), currency };
}
