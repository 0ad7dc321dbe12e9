import { CURRENT_WORKSPACE, discoverable, workspaceTable } from '../row-security.js';
import { sealedColumn } from '../sealed-column.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

export const webhooks = sqlMigration(
  'Webhooks1798761801000',
  `CREATE TABLE metadata.endpoints (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    url text NOT NULL,
    event_types text[] NOT NULL,
    ${sealedColumn('secrets')},
    created_at timestamptz NOT NULL,
    disabled_reason text, -- NULL while it is enabled
    failing_since timestamptz,
    failed_rounds integer NOT NULL DEFAULT 0,
    resting_until timestamptz,
    schedule_id uuid, -- of the one run that may deliver to it
    handed_until timestamptz, -- when the dispatcher gives up on that run
    attempts_logged bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (workspace_id, id)
  );
  ${workspaceTable('metadata.endpoints')}
  ${discoverable('metadata.endpoints', 'workspace_id, id, secrets_key_id, disabled_reason, resting_until, handed_until')}

  -- An entry commits with its event. A foreign key to events would cost retention a look-up for each row removed.
  CREATE TABLE metadata.outbox (
    ${WORKSPACE},
    event_id uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    created_at timestamptz NOT NULL,
    retry_at timestamptz, -- infinity once its attempts are spent
    due_at timestamptz GENERATED ALWAYS AS (coalesce(retry_at, created_at)) STORED,
    attempts smallint NOT NULL DEFAULT 0,
    PRIMARY KEY (workspace_id, event_id, endpoint_id),
    FOREIGN KEY (workspace_id, endpoint_id) REFERENCES metadata.endpoints ON DELETE CASCADE
  ) WITH (autovacuum_vacuum_scale_factor = 0.02);
  CREATE INDEX outbox_of_endpoint ON metadata.outbox (workspace_id, endpoint_id, due_at, event_id);
  ${workspaceTable('metadata.outbox')}
  ${discoverable('metadata.outbox', 'workspace_id, endpoint_id, due_at')}

  -- Written and trimmed under its endpoint's lock, which spares each row the look-up of a foreign key.
  CREATE TABLE metadata.webhook_attempts (
    ${WORKSPACE},
    endpoint_id uuid NOT NULL,
    position bigint NOT NULL, -- counts the endpoint's attempts
    event_id uuid NOT NULL,
    started_at timestamptz NOT NULL,
    duration_ms integer NOT NULL,
    number smallint NOT NULL, -- counts the entry's attempts
    status smallint, -- NULL if no answer came
    detail text, -- of a failure: the error, or the start of the answer
    PRIMARY KEY (workspace_id, endpoint_id, position)
  );
  ${workspaceTable('metadata.webhook_attempts', 'SELECT, INSERT, DELETE')}

  -- The part of a replayed range that has no outbox entries yet.
  CREATE TABLE metadata.replays (
    ${WORKSPACE},
    id uuid NOT NULL,
    endpoint_id uuid NOT NULL,
    first_id uuid NOT NULL,
    last_id uuid NOT NULL,
    PRIMARY KEY (workspace_id, id),
    FOREIGN KEY (workspace_id, endpoint_id) REFERENCES metadata.endpoints ON DELETE CASCADE
  );
  ${workspaceTable('metadata.replays')}

  -- No removal passes a replay. The bound is worked out once a statement.
  CREATE POLICY held_for_replay ON metadata.events AS RESTRICTIVE FOR DELETE TO tickwork_workspace
    USING ((id >= (SELECT first_id FROM metadata.replays ORDER BY first_id LIMIT 1)) IS NOT TRUE);`,
);
