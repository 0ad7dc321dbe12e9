import type { EntityManager } from 'typeorm';
import { rows } from '#foundation';

// Everything in this library locks in one order: checkouts, then products by id, then entitlements by key.
// A checkout's lock also covers its payments and its order.

export interface StockLevel {
  id: string;
  sku: string;
  available: number;
  quantity: number;
}

const MOVES = {
  reserve: 'reserved = reserved + quantity',
  release: 'reserved = reserved - quantity',
  sell: 'reserved = reserved - quantity, stock = stock - quantity',
  takeBack: 'stock = stock + quantity',
};

export type StockMove = keyof typeof MOVES;

/** Locks the products whose stock these checkouts draw on, and answers with how much of each they ask for. */
export function lockStock(tx: EntityManager, checkoutIds: string[]): Promise<StockLevel[]> {
  return rows(
    tx,
    `SELECT id, sku, (stock - reserved)::float8 AS available, quantity
     FROM (
       SELECT product_id, sum(quantity)::float8 AS quantity FROM orders.checkout_items
       WHERE checkout_id = ANY ($1) AND reserves_stock GROUP BY product_id) wanted
     JOIN orders.products ON id = product_id
     ORDER BY id FOR NO KEY UPDATE OF products`,
    [checkoutIds],
  );
}

export async function moveStock(tx: EntityManager, move: StockMove, locked: StockLevel[]): Promise<void> {
  if (locked.length === 0) return;
  await rows(
    tx,
    `UPDATE orders.products SET ${MOVES[move]}
     FROM unnest($1::uuid[], $2::bigint[]) AS moved (product_id, quantity) WHERE id = product_id AND id = ANY ($1)`,
    [locked.map(({ id }) => id), locked.map(({ quantity }) => quantity)],
  );
}
