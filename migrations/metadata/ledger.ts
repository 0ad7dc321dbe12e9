import { CURRENT_WORKSPACE, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

export const ledger = sqlMigration(
  'Ledger1798761800000',
  `CREATE SCHEMA metadata;
  GRANT USAGE ON SCHEMA metadata TO tickwork_workspace;

  -- Ids sort by occurred_at, so the primary key also finds what retention removes.
  CREATE TABLE metadata.events (
    ${WORKSPACE},
    id uuid NOT NULL,
    append_order bigint GENERATED ALWAYS AS IDENTITY,
    position bigint, -- given after the event has committed
    occurred_at timestamptz NOT NULL,
    type text COLLATE "C" NOT NULL,
    data jsonb NOT NULL,
    PRIMARY KEY (workspace_id, id)
  );
  CREATE INDEX events_unpositioned ON metadata.events (workspace_id, append_order) WHERE position IS NULL;
  CREATE UNIQUE INDEX events_in_order ON metadata.events (workspace_id, position) WHERE position IS NOT NULL;
  CREATE INDEX events_by_type ON metadata.events (workspace_id, type, position) WHERE position IS NOT NULL;
  ${workspaceTable('metadata.events', 'SELECT, INSERT, UPDATE (position), DELETE')}

  -- Locked to give positions and to remove events, never to append.
  CREATE TABLE metadata.ledger_heads (
    ${WORKSPACE} PRIMARY KEY REFERENCES tenancy.workspaces,
    last_position bigint NOT NULL DEFAULT 0,
    removals integer NOT NULL DEFAULT 0
  );
  ${workspaceTable('metadata.ledger_heads', 'SELECT, INSERT, UPDATE')}

  -- How far each removal reached, which tells whether it overtook a cursor made before it.
  CREATE TABLE metadata.removals (
    ${WORKSPACE} REFERENCES metadata.ledger_heads,
    number integer NOT NULL,
    highest_position bigint NOT NULL,
    PRIMARY KEY (workspace_id, number)
  );
  ${workspaceTable('metadata.removals', 'SELECT, INSERT, DELETE')}

  CREATE TABLE metadata.endpoints (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    url text NOT NULL,
    event_types text[] NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id)
  );
  ${workspaceTable('metadata.endpoints')}

  -- An entry commits with its event. A foreign key to events would cost retention a look-up for each row removed.
  CREATE TABLE metadata.outbox (
    ${WORKSPACE},
    event_id uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, event_id, endpoint_id),
    FOREIGN KEY (workspace_id, endpoint_id) REFERENCES metadata.endpoints ON DELETE CASCADE
  );
  CREATE INDEX outbox_of_endpoint ON metadata.outbox (workspace_id, endpoint_id, event_id);
  ${workspaceTable('metadata.outbox')}`,
);
