import { CURRENT_WORKSPACE, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

export const billing = sqlMigration(
  'Billing1798762100000',
  `CREATE TABLE books.subscriptions (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    customer_ref text NOT NULL,
    customer_name text NOT NULL,
    currency text NOT NULL,
    timing jsonb NOT NULL,
    schedule_id uuid NOT NULL,
    billed_through date NOT NULL, -- exclusive: the first day that no invoice covers
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id)
  );
  ${workspaceTable('books.subscriptions', 'SELECT, INSERT, UPDATE')}

  -- Dated, so that a period that is billed late is billed on the terms that held in it.
  CREATE TABLE books.subscription_terms (
    ${WORKSPACE},
    subscription_id uuid NOT NULL,
    effective_from date NOT NULL,
    lines jsonb NOT NULL,
    total books.amount NOT NULL,
    PRIMARY KEY (workspace_id, subscription_id, effective_from),
    FOREIGN KEY (workspace_id, subscription_id) REFERENCES books.subscriptions
  );
  ${workspaceTable('books.subscription_terms', 'SELECT, INSERT')}

  -- Ids sort by period_start.
  CREATE TABLE books.invoices (
    ${WORKSPACE},
    id uuid NOT NULL,
    subscription_id uuid NOT NULL,
    number integer, -- taken when it is issued
    state text NOT NULL CHECK (state IN ('draft', 'issued', 'paid', 'void')),
    period_start date NOT NULL,
    period_end date NOT NULL CHECK (period_end > period_start),
    customer_ref text NOT NULL,
    customer_name text NOT NULL,
    currency text NOT NULL,
    lines jsonb NOT NULL,
    total books.amount NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    CONSTRAINT one_invoice_per_period UNIQUE (workspace_id, subscription_id, period_start),
    FOREIGN KEY (workspace_id, subscription_id) REFERENCES books.subscriptions
  );
  CREATE UNIQUE INDEX invoices_by_number ON books.invoices (workspace_id, number) WHERE number IS NOT NULL;
  ${workspaceTable('books.invoices', 'SELECT, INSERT')}`,
);
