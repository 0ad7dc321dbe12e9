import { idOf, workspaces } from '../service/seeds.sql.ts';

export const WORKSPACES = 1000;
export const STOCK = 1_000_000;
export const PRICE = 1250;
const PRODUCTS = 10;

// Record n belongs to workspace n % WORKSPACES, so a workspace's rows lie scattered, as traffic leaves them.
const WORKSPACE = idOf('workspace', `n % ${WORKSPACES}`);
const productOf = (line: string): string =>
  idOf('product', `n % ${WORKSPACES} + ${WORKSPACES} * ((n / ${WORKSPACES} + ${line}) % ${PRODUCTS})`);
const numbers = (count: number): string => `generate_series(0, ${count - 1}) n`;

export const SHOPS = `
  ${workspaces(WORKSPACES)}
  INSERT INTO orders.products (workspace_id, id, sku, name, price, currency, stock, created_at)
  SELECT ${WORKSPACE}, ${idOf('product', 'n')}, 'sku-' || n, 'Product ' || n, ${PRICE}, 'EUR', ${STOCK}, now()
  FROM ${numbers(WORKSPACES * PRODUCTS)};`;

/** Open checkouts whose time is up, each with two items that hold stock. */
export function abandonedCheckouts(count: number): string {
  return `
    INSERT INTO orders.checkouts (workspace_id, id, customer_ref, state, currency, total, expires_at, created_at)
    SELECT ${WORKSPACE}, ${idOf('abandoned', 'n')}, 'customer-' || n, 'open', 'EUR', ${3 * PRICE},
      now() - interval '1 hour' + n * interval '1 ms', now() - interval '2 hours'
    FROM ${numbers(count)};
    INSERT INTO orders.checkout_items (workspace_id, checkout_id, line, product_id, quantity, unit_amount, reserves_stock)
    SELECT ${WORKSPACE}, ${idOf('abandoned', 'n')}, line, ${productOf('line')}, line + 1, ${PRICE}, true
    FROM ${numbers(count)}, generate_series(0, 1) line ORDER BY n, line;
    UPDATE orders.products SET reserved = held
    FROM (SELECT product_id, sum(quantity) AS held FROM orders.checkout_items GROUP BY product_id) items
    WHERE id = product_id;`;
}

function entitlements(count: number, state: string, expiresAt: string): string {
  return `
    INSERT INTO orders.entitlements (workspace_id, id, customer_ref, key, state, expires_at, created_at)
    SELECT ${WORKSPACE}, ${idOf('entitlement', 'n')}, 'customer-' || n, 'pro', ${state}, ${expiresAt}, now() - interval '1 year'
    FROM ${numbers(count)};`;
}

export function lapsedEntitlements(count: number): string {
  return entitlements(count, `'active'`, `now() - interval '1 hour'`);
}

/** A quarter each of checkouts, payments, orders and entitlements. Half of those are active, so indexes hold them. */
export function settledRecords(count: number): string {
  const purchases = numbers(count / 4);
  const [checkout, payment] = [idOf('checkout', 'n'), idOf('payment', 'n')];
  const isActive = `n / ${WORKSPACES} % 2 = 0`;
  return `
    INSERT INTO orders.checkouts (workspace_id, id, customer_ref, state, payment, currency, total, expires_at, created_at, closed_at)
    SELECT ${WORKSPACE}, ${checkout}, 'customer-' || n, 'completed', 'accepted', 'EUR', ${PRICE}, past, past, past
    FROM ${purchases}, (SELECT now() - interval '1 year' AS past) times;
    INSERT INTO orders.checkout_items (workspace_id, checkout_id, line, product_id, quantity, unit_amount, reserves_stock)
    SELECT ${WORKSPACE}, ${checkout}, 0, ${productOf('0')}, 1, ${PRICE}, true FROM ${purchases};
    INSERT INTO orders.payments (workspace_id, id, checkout_id, provider, reference, state, amount, currency, created_at)
    SELECT ${WORKSPACE}, ${payment}, ${checkout}, 'manual', 'bank-' || n, 'accepted', ${PRICE}, 'EUR', now() - interval '1 year'
    FROM ${purchases};
    INSERT INTO orders.orders (workspace_id, id, checkout_id, payment_id, state, created_at)
    SELECT ${WORKSPACE}, ${idOf('order', 'n')}, ${checkout}, ${payment}, 'fulfilled', now() - interval '1 year'
    FROM ${purchases};
    ${entitlements(
      count / 4,
      `CASE WHEN ${isActive} THEN 'active' ELSE 'expired' END`,
      `now() + CASE WHEN ${isActive} THEN 90 ELSE -90 END * interval '1 day' + n * interval '1 second'`,
    )}`;
}

/** Fails each write to the `count` oldest checkouts, and each discovery of payments, which the first pass needs. */
export function faults(count: number): string {
  return `
    CREATE FUNCTION public.refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'This record always fails'; END $$;
    CREATE TRIGGER refuse BEFORE UPDATE ON orders.checkouts FOR EACH ROW
      WHEN (substr(OLD.customer_ref, 10)::integer < ${count}) EXECUTE FUNCTION public.refuse();
    REVOKE SELECT ON orders.payments FROM tickwork_discovery;`;
}

/** What the sweep has done. A product is wrong unless it reserves just what its open checkouts hold. */
export const OUTCOME = `
  SELECT
    (SELECT count(*) FROM orders.checkouts WHERE state = 'expired')::integer AS "expiredCheckouts",
    (SELECT count(*) FROM orders.entitlements WHERE state = 'expired')::integer AS "expiredEntitlements",
    (SELECT count(*) FROM metadata.events WHERE type = 'entitlement.expired')::integer AS "entitlementEvents",
    (SELECT count(*) FROM (SELECT workspace_id, id FROM orders.checkouts WHERE state = 'expired') checkouts FULL JOIN (
       SELECT workspace_id, (data ->> 'checkoutId')::uuid AS id, count(*) AS times FROM metadata.events
       WHERE type = 'checkout.expired' GROUP BY 1, 2) events USING (workspace_id, id)
     WHERE checkouts.id IS NULL OR times IS DISTINCT FROM 1)::integer AS "wrongEvents",
    (SELECT count(*) FROM orders.products LEFT JOIN (
       SELECT product_id, sum(quantity) AS held FROM orders.checkout_items items
       JOIN orders.checkouts ON checkouts.workspace_id = items.workspace_id AND id = checkout_id
       WHERE state = 'open' GROUP BY product_id) items ON product_id = id
     WHERE reserved <> coalesce(held, 0) OR stock <> ${STOCK})::integer AS "wrongProducts"`;

/** The first workspace, with its products and the customers whose entitlement is active. */
export const FIRST_SHOP = `
  SELECT id,
    ARRAY(SELECT id::text FROM orders.products WHERE workspace_id = shop.id) AS products,
    ARRAY(SELECT customer_ref FROM orders.entitlements WHERE workspace_id = shop.id AND state = 'active') AS customers
  FROM (SELECT ${idOf('workspace', '0')} AS id) shop`;
