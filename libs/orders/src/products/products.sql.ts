import type { EntityManager } from 'typeorm';
import { firstRow, newId, rows } from '#foundation';
import type { NewProduct, Product } from './product.js';

const COLUMNS = `id, sku, name, price::float8, currency, stock, stock - reserved AS available, entitlement, created_at AS "createdAt"`;

/** Answers with nothing if the SKU is taken. */
export function insertProduct(tx: EntityManager, product: NewProduct, now: Date): Promise<Product | undefined> {
  const { sku, name, price, currency, stock = null, entitlement = null } = product;
  return firstRow(
    tx,
    `INSERT INTO orders.products (id, sku, name, price, currency, stock, entitlement, created_at)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (workspace_id, sku) DO NOTHING RETURNING ${COLUMNS}`,
    [newId(now), sku, name, price, currency, stock, entitlement, now],
  );
}

export function readProducts(tx: EntityManager, ids: string[]): Promise<Product[]> {
  return rows(tx, `SELECT ${COLUMNS} FROM orders.products WHERE id = ANY ($1)`, [ids]);
}

export function listProducts(tx: EntityManager, afterId: string | null, count: number): Promise<Product[]> {
  const sql = `SELECT ${COLUMNS} FROM orders.products WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`;
  return rows(tx, sql, [afterId, count]);
}
