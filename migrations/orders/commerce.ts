import { CURRENT_WORKSPACE, discoverable, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

export const commerce = sqlMigration(
  'Commerce1798761900000',
  `CREATE SCHEMA orders;
  GRANT USAGE ON SCHEMA orders TO tickwork_workspace, tickwork_discovery;
  CREATE DOMAIN orders.amount AS bigint CHECK (VALUE BETWEEN 0 AND 999999999999999);

  CREATE TABLE orders.products (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    sku text NOT NULL,
    name text NOT NULL,
    price orders.amount NOT NULL,
    currency text NOT NULL,
    stock integer, -- unsold, whether reserved or not; NULL is unlimited
    reserved integer NOT NULL DEFAULT 0,
    entitlement jsonb,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, sku),
    CONSTRAINT never_oversold CHECK (reserved BETWEEN 0 AND coalesce(stock, 0))
  );
  ${workspaceTable('orders.products', 'SELECT, INSERT, UPDATE')}

  CREATE TABLE orders.checkouts (
    ${WORKSPACE},
    id uuid NOT NULL,
    customer_ref text NOT NULL,
    state text NOT NULL CHECK (state IN ('open', 'completed', 'expired', 'cancelled')),
    currency text NOT NULL,
    total orders.amount NOT NULL,
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    closed_at timestamptz,
    PRIMARY KEY (workspace_id, id)
  );
  CREATE INDEX checkouts_expiring ON orders.checkouts (workspace_id, expires_at, id) WHERE state = 'open';
  ${workspaceTable('orders.checkouts', 'SELECT, INSERT, UPDATE')}
  ${discoverable('orders.checkouts', 'workspace_id, id, state, expires_at', `state = 'open'`)}

  -- The product's terms as they were when the checkout opened.
  CREATE TABLE orders.checkout_items (
    ${WORKSPACE},
    checkout_id uuid NOT NULL,
    line smallint NOT NULL,
    product_id uuid NOT NULL,
    quantity integer NOT NULL CHECK (quantity > 0),
    unit_amount orders.amount NOT NULL,
    reserves_stock boolean NOT NULL,
    entitlement jsonb,
    PRIMARY KEY (workspace_id, checkout_id, line),
    FOREIGN KEY (workspace_id, checkout_id) REFERENCES orders.checkouts,
    FOREIGN KEY (workspace_id, product_id) REFERENCES orders.products
  );
  ${workspaceTable('orders.checkout_items', 'SELECT, INSERT')}

  CREATE TABLE orders.payments (
    ${WORKSPACE},
    id uuid NOT NULL,
    checkout_id uuid NOT NULL,
    provider text NOT NULL,
    reference text NOT NULL,
    state text NOT NULL CHECK (state IN ('accepted', 'refund_owed', 'refunded')),
    amount orders.amount NOT NULL,
    currency text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, checkout_id, provider, reference),
    FOREIGN KEY (workspace_id, checkout_id) REFERENCES orders.checkouts
  );
  CREATE INDEX payments_owed ON orders.payments (workspace_id, id) WHERE state = 'refund_owed';
  ${workspaceTable('orders.payments', 'SELECT, INSERT, UPDATE (state)')}

  CREATE TABLE orders.orders (
    ${WORKSPACE},
    id uuid NOT NULL,
    checkout_id uuid NOT NULL,
    payment_id uuid NOT NULL,
    state text NOT NULL CHECK (state IN ('paid', 'fulfilled', 'cancelled', 'refunded')),
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    CONSTRAINT one_order_per_checkout UNIQUE (workspace_id, checkout_id),
    UNIQUE (workspace_id, payment_id),
    FOREIGN KEY (workspace_id, checkout_id) REFERENCES orders.checkouts,
    FOREIGN KEY (workspace_id, payment_id) REFERENCES orders.payments
  );
  ${workspaceTable('orders.orders', 'SELECT, INSERT, UPDATE (state)')}

  CREATE TABLE orders.entitlements (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    customer_ref text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    state text NOT NULL CHECK (state IN ('active', 'expired', 'revoked')),
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, customer_ref, key)
  );
  CREATE INDEX entitlements_expiring ON orders.entitlements (workspace_id, expires_at, id) WHERE state = 'active';
  ${workspaceTable('orders.entitlements', 'SELECT, INSERT, UPDATE')}
  ${discoverable('orders.entitlements', 'workspace_id, id, state, expires_at', `state = 'active'`)}`,
);
