import { Injectable } from '@nestjs/common';
import { Ledger } from 'tickwork/metadata';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, NotFound, pageById, requireId, type Page, type PageRequest } from '#foundation';
import type { NewProduct, Product } from './product.js';
import { insertProduct, listProducts, readProducts } from './products.sql.js';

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

  async get(tx: EntityManager, id: string): Promise<Product> {
    const [product] = await readProducts(tx, [requireId('product', id)]);
    if (!product) throw new NotFound('product', id);
    return product;
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Product>> {
    return pageById(page, (afterId, count) => listProducts(tx, afterId, count));
  }
}
