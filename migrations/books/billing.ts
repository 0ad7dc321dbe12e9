import { CURRENT_WORKSPACE, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

export const billing = sqlMigration(
  'Billing1798762010000',
  `CREATE TABLE books.subscriptions (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    ref text COLLATE "C",
    customer_ref text NOT NULL,
    customer_name text NOT NULL,
    currency text NOT NULL,
    start text NOT NULL,
    trial_days integer NOT NULL,
    timing jsonb NOT NULL, -- starts when the trial ends
    billing text NOT NULL CHECK (billing IN ('advance', 'arrears')),
    auto_issue boolean NOT NULL,
    payment_terms_days integer NOT NULL,
    reminders jsonb,
    plan jsonb NOT NULL, -- dated lines, pauses and end, so that a late period is billed on the terms that held in it
    billed_through date NOT NULL, -- exclusive: the start of the next period to bill
    billed_from date, -- the start of the last period billed, while changes can correct it
    correction jsonb, -- the plan on which that period was billed, if it has changed since
    closed boolean NOT NULL DEFAULT false,
    schedule_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id)
  ) WITH (fillfactor = 70);
  CREATE UNIQUE INDEX one_subscription_per_ref ON books.subscriptions (workspace_id, ref) WHERE ref IS NOT NULL;
  ${workspaceTable('books.subscriptions', 'SELECT, INSERT, UPDATE (plan, billed_through, billed_from, correction, closed)')}

  -- Rows, since a sequence leaves a gap when a transaction rolls back.
  CREATE TABLE books.counters (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    series text NOT NULL,
    last integer NOT NULL,
    PRIMARY KEY (workspace_id, series)
  );
  ${workspaceTable('books.counters', 'SELECT, INSERT, UPDATE')}

  -- Ids sort by period_start.
  CREATE TABLE books.invoices (
    ${WORKSPACE},
    id uuid NOT NULL,
    subscription_id uuid NOT NULL,
    number integer CHECK ((number IS NULL) = (issued_on IS NULL)),
    state text NOT NULL CHECK (state IN ('draft', 'issued', 'paid', 'void')),
    period_start date NOT NULL,
    period_end date NOT NULL CHECK (period_end >= period_start),
    issued_on date,
    due_on date,
    entry_id uuid,
    customer_ref text NOT NULL,
    customer_name text NOT NULL,
    currency text NOT NULL,
    lines json NOT NULL,
    tax bigint NOT NULL,
    total bigint NOT NULL,
    paid bigint NOT NULL DEFAULT 0, -- less refunds
    credited books.amount NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    CONSTRAINT one_invoice_per_period UNIQUE (subscription_id, period_start, workspace_id),
    FOREIGN KEY (workspace_id, subscription_id) REFERENCES books.subscriptions
  );
  CREATE UNIQUE INDEX invoices_by_number ON books.invoices (workspace_id, number) WHERE number IS NOT NULL;
  ${workspaceTable('books.invoices', 'SELECT, INSERT, UPDATE (number, state, issued_on, due_on, entry_id, paid, credited)')}

  CREATE TABLE books.payments (
    ${WORKSPACE},
    id uuid NOT NULL,
    invoice_id uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('payment', 'refund')),
    reference text NOT NULL,
    date date NOT NULL,
    amount books.amount NOT NULL,
    currency text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    CONSTRAINT one_payment_per_reference UNIQUE (invoice_id, kind, reference, workspace_id),
    FOREIGN KEY (workspace_id, invoice_id) REFERENCES books.invoices
  );
  ${workspaceTable('books.payments', 'SELECT, INSERT')}

  CREATE TABLE books.credit_notes (
    ${WORKSPACE},
    id uuid NOT NULL,
    invoice_id uuid NOT NULL,
    number integer NOT NULL,
    reason text NOT NULL,
    date date NOT NULL,
    amount books.amount NOT NULL,
    tax bigint NOT NULL,
    currency text NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, number),
    FOREIGN KEY (workspace_id, invoice_id) REFERENCES books.invoices
  );
  CREATE INDEX credit_notes_by_invoice ON books.credit_notes (invoice_id);
  ${workspaceTable('books.credit_notes', 'SELECT, INSERT')}`,
);
