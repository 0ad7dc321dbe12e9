import { CURRENT_WORKSPACE, discoverable, workspaceTable } from '../row-security.js';
import { sealedColumn } from '../sealed-column.js';
import { sqlMigration } from '../sql-migration.js';

export const stripe = sqlMigration(
  'Stripe1798761950000',
  `CREATE TABLE orders.stripe_settings (
    workspace_id uuid PRIMARY KEY DEFAULT ${CURRENT_WORKSPACE}::uuid REFERENCES tenancy.workspaces,
    mode text NOT NULL CHECK (mode IN ('test', 'live')),
    ${sealedColumn('credentials')},
    updated_at timestamptz NOT NULL
  );
  CREATE INDEX ON orders.stripe_settings (credentials_key_id);
  ${workspaceTable('orders.stripe_settings')}
  ${discoverable('orders.stripe_settings', 'workspace_id, credentials_key_id')}`,
);
