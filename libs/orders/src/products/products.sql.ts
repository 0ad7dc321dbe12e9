import type { EntityManager } from 'typeorm';
import { firstRow, newId, rows } from '#foundation';
import type { NewProduct, Product, ProductChange } from './product.js';

const COLUMNS = `id, sku, name, price::float8, currency, stock::float8, (stock - reserved)::float8 AS available, entitlement, created_at AS "createdAt"`;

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

export function updateProduct(tx: EntityManager, id: string, change: ProductChange): Promise<Product | undefined> {
  const { name, price, currency, entitlement } = change;
  return firstRow(
    tx,
    `UPDATE orders.products SET name = coalesce($2, name), price = coalesce($3, price), currency = coalesce($4, currency),
       entitlement = CASE WHEN $5 THEN $6 ELSE entitlement END
     WHERE id = $1 RETURNING ${COLUMNS}`,
    [id, name, price, currency, entitlement !== undefined, entitlement],
  );
}

/** Answers with nothing if the product keeps no stock, or would have less than is reserved. */
export function addStock(tx: EntityManager, id: string, quantity: number): Promise<Product | undefined> {
  const sql = `UPDATE orders.products SET stock = stock + $2 WHERE id = $1 AND stock + $2 >= reserved RETURNING ${COLUMNS}`;
  return firstRow(tx, sql, [id, quantity]);
}

export function readProducts(tx: EntityManager, ids: string[]): Promise<Product[]> {
  return rows(tx, `SELECT ${COLUMNS} FROM orders.products WHERE id = ANY ($1)`, [ids]);
}

export function listProducts(tx: EntityManager, afterId: string | null, count: number): Promise<Product[]> {
  const sql = `SELECT ${COLUMNS} FROM orders.products WHERE $1::uuid IS NULL OR id > $1 ORDER BY id LIMIT $2`;
  return rows(tx, sql, [afterId, count]);
}
