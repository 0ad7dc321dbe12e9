import { CURRENT_WORKSPACE, discoverable, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

/**
 * One index for a workspace's turn, and one by time, so that an idle sweep reads nothing that is not yet due.
 * The second covers the query too: else the planner, misled by settled rows of the past, reads all of the first.
 */
function dueIndexes(name: string, table: string, time: string, condition: string): string {
  return `
    CREATE INDEX ${name} ON orders.${table} (workspace_id, ${time}, id) WHERE ${condition};
    CREATE INDEX ${name}_by_time ON orders.${table} (${time}) INCLUDE (workspace_id, id) WHERE ${condition};`;
}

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
    stock bigint, -- unsold, whether reserved or not; NULL is unlimited
    reserved bigint NOT NULL DEFAULT 0,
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
    -- On this row, so that whoever locks it sees whether money is on its way.
    payment text NOT NULL DEFAULT 'none' CHECK (payment IN ('none', 'pending', 'accepted')),
    currency text NOT NULL,
    total orders.amount NOT NULL,
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL,
    closed_at timestamptz,
    PRIMARY KEY (workspace_id, id)
  );
  ${dueIndexes('checkouts_expiring', 'checkouts', 'expires_at', `state = 'open' AND payment = 'none'`)}
  CREATE INDEX checkouts_paid ON orders.checkouts (workspace_id, id) WHERE state = 'open' AND payment = 'accepted';
  ${workspaceTable('orders.checkouts', 'SELECT, INSERT, UPDATE')}
  ${discoverable('orders.checkouts', 'workspace_id, id, state, payment, expires_at', `state = 'open'`)}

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
    reference text,
    state text NOT NULL CHECK (state IN ('pending', 'expired', 'accepted', 'refund_owed', 'refunded')),
    amount orders.amount NOT NULL,
    currency text NOT NULL,
    session_request jsonb,
    session_id text,
    url text,
    ask_at timestamptz, -- when the sweep next asks the provider; NULL is never
    failing_since timestamptz,
    changed_at timestamptz,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, checkout_id, provider, reference),
    FOREIGN KEY (workspace_id, checkout_id) REFERENCES orders.checkouts
  );
  CREATE INDEX payments_owed ON orders.payments (workspace_id, id) WHERE state = 'refund_owed';
  CREATE UNIQUE INDEX payments_by_session ON orders.payments (workspace_id, provider, session_id) WHERE session_id IS NOT NULL;
  CREATE UNIQUE INDEX one_hosted_payment_at_a_time ON orders.payments (workspace_id, checkout_id)
    WHERE state = 'pending' AND provider <> 'manual';
  ${dueIndexes('payments_unsettled', 'payments', 'ask_at', `state = 'pending' AND ask_at IS NOT NULL`)}
  ${dueIndexes('payments_to_refund', 'payments', 'ask_at', `state = 'refund_owed' AND ask_at IS NOT NULL`)}
  ${workspaceTable('orders.payments', 'SELECT, INSERT, UPDATE')}
  ${discoverable('orders.payments', 'workspace_id, id, state, ask_at', `state IN ('pending', 'refund_owed')`)}

  -- How providers have said that sessions ended, until that is applied.
  CREATE TABLE orders.provider_inbox (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    provider text NOT NULL,
    session_id text NOT NULL,
    notification_id text NOT NULL,
    session jsonb NOT NULL,
    received_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, provider, session_id)
  );
  CREATE INDEX provider_inbox_by_age ON orders.provider_inbox (workspace_id, received_at);
  ${workspaceTable('orders.provider_inbox')}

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
  CREATE INDEX orders_unfulfilled ON orders.orders (workspace_id, payment_id) WHERE state = 'paid';
  ${workspaceTable('orders.orders', 'SELECT, INSERT, UPDATE (state)')}
  ${discoverable('orders.orders', 'workspace_id, payment_id, state', `state = 'paid'`)}

  CREATE TABLE orders.entitlements (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    customer_ref text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    state text NOT NULL CHECK (state IN ('active', 'expired', 'revoked')),
    expires_at timestamptz NOT NULL,
    announced_for timestamptz, -- the expiry that was last announced
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, customer_ref, key)
  );
  ${dueIndexes('entitlements_expiring', 'entitlements', 'expires_at', `state = 'active'`)}
  ${dueIndexes('entitlements_unannounced', 'entitlements', 'expires_at', `state = 'active' AND announced_for IS DISTINCT FROM expires_at`)}
  ${workspaceTable('orders.entitlements', 'SELECT, INSERT, UPDATE')}
  ${discoverable('orders.entitlements', 'workspace_id, id, state, expires_at, announced_for', `state = 'active'`)}

  -- The stretch of an entitlement that an order bought, so that its refund takes back that and no more.
  CREATE TABLE orders.entitlement_periods (
    ${WORKSPACE},
    order_id uuid NOT NULL,
    entitlement_id uuid NOT NULL,
    starts_at timestamptz NOT NULL,
    ends_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, entitlement_id, order_id),
    FOREIGN KEY (workspace_id, order_id) REFERENCES orders.orders,
    FOREIGN KEY (workspace_id, entitlement_id) REFERENCES orders.entitlements
  );
  ${workspaceTable('orders.entitlement_periods')}`,
);
