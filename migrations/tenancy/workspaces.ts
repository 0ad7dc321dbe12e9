import { CURRENT_WORKSPACE, openToSystem, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

export const workspaces = sqlMigration(
  'Workspaces1798761600001',
  `CREATE SCHEMA tenancy;
  GRANT USAGE ON SCHEMA tenancy TO tickwork_workspace, tickwork_system;

  CREATE TABLE tenancy.workspaces (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    created_at timestamptz NOT NULL
  );
  ALTER TABLE tenancy.workspaces ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  GRANT SELECT ON tenancy.workspaces TO tickwork_workspace;
  CREATE POLICY own_workspace ON tenancy.workspaces TO tickwork_workspace USING (id = ${CURRENT_WORKSPACE}::uuid);
  ${openToSystem('tenancy.workspaces')}

  CREATE TABLE tenancy.api_keys (
    id uuid PRIMARY KEY,
    workspace_id uuid NOT NULL REFERENCES tenancy.workspaces,
    hash bytea NOT NULL UNIQUE,
    last_characters text NOT NULL,
    read_only boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
  );
  CREATE INDEX ON tenancy.api_keys (workspace_id);
  ALTER TABLE tenancy.api_keys ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  ${openToSystem('tenancy.api_keys')}

  -- The operator's requests have no workspace.
  CREATE TABLE tenancy.idempotency_keys (
    key_hash bytea PRIMARY KEY,
    workspace_id uuid REFERENCES tenancy.workspaces,
    request_hash bytea NOT NULL,
    answer bytea,
    expires_at timestamptz NOT NULL
  );
  CREATE INDEX ON tenancy.idempotency_keys (expires_at);
  ${workspaceTable('tenancy.idempotency_keys', 'SELECT, INSERT, UPDATE')}
  ${openToSystem('tenancy.idempotency_keys')}`,
);
