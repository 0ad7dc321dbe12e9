import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, InvalidInput, NotFound, pageById, requireId, type Page, type PageRequest } from '#foundation';
import type { NewProduct, Product, ProductChange, Restock } from './product.js';
import { addStock, insertProduct, listProducts, readProducts, updateProduct } from './products.sql.js';

@Injectable()
export class Products {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: Clock,
  ) {}

  async create(tx: EntityManager, input: NewProduct): Promise<Product> {
    const product = await insertProduct(tx, input, this.clock.now());
    if (!product) throw new Conflict(`Another product has the sku ${input.sku}`);
    await this.ledger.append(tx, [{ type: 'product.created', data: { productId: product.id, sku: product.sku } }]);
    return product;
  }

  async change(tx: EntityManager, id: string, change: ProductChange): Promise<Product> {
    if (change.currency && typeof change.price !== 'number')
      throw new InvalidInput('price', 'is required with currency');
    const product = await updateProduct(tx, requireId('product', id), change);
    if (!product) throw new NotFound('product', id);
    const { id: productId, sku, name, price, currency, entitlement } = product;
    await this.ledger.append(tx, [
      { type: 'product.changed', data: { productId, sku, name, price, currency, entitlement } },
    ]);
    return product;
  }

  /** Adds to the stock rather than setting it, so that a sale at the same moment is not overwritten. */
  async restock(tx: EntityManager, id: string, { quantity }: Restock): Promise<Product> {
    const product = await addStock(tx, requireId('product', id), quantity);
    if (!product) {
      const { sku, available } = await this.get(tx, id);
      if (available === null) throw new Conflict(`${sku} never runs out, so it has no stock to change`);
      throw new Conflict(`Only ${available} of ${sku} can be written off: the rest is reserved or sold`, { available });
    }
    const { id: productId, sku, stock } = product;
    await this.ledger.append(tx, [{ type: 'product.restocked', data: { productId, sku, quantity, stock } }]);
    return product;
  }

  async get(tx: EntityManager, id: string): Promise<Product> {
    const [product] = await readProducts(tx, [requireId('product', id)]);
    if (!product) throw new NotFound('product', id);
    return product;
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Product>> {
    return pageById(page, (afterId, count) => listProducts(tx, afterId, count));
  }
}
