import { CURRENT_WORKSPACE, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;
const OF_RECORD = 'FOREIGN KEY (workspace_id, type_id, record_id) REFERENCES metadata.records ON DELETE CASCADE';

export const objects = sqlMigration(
  'Objects1798761800700',
  `-- Each field and trigger has a slot: a number that its type never gives out again.
  CREATE TABLE metadata.object_types (
    ${WORKSPACE} REFERENCES tenancy.workspaces,
    id uuid NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    last_slot integer NOT NULL,
    fields jsonb NOT NULL,
    triggers jsonb NOT NULL,
    rollout jsonb,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    PRIMARY KEY (workspace_id, id),
    UNIQUE (workspace_id, name)
  );
  ${workspaceTable('metadata.object_types')}

  CREATE TABLE metadata.records (
    ${WORKSPACE},
    type_id uuid NOT NULL,
    id uuid NOT NULL,
    version integer NOT NULL,
    type_version integer NOT NULL, -- the version of the type that its schedules follow
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    data jsonb NOT NULL, -- values, by the field's slot
    scheduled jsonb NOT NULL, -- the instants of its schedules, by the trigger's slot
    PRIMARY KEY (workspace_id, type_id, id),
    FOREIGN KEY (workspace_id, type_id) REFERENCES metadata.object_types
  );
  ${workspaceTable('metadata.records')}

  -- Each value as text that sorts like it. Under row-level security only leakproof operators can use an index,
  -- which those of text are, and those of jsonb and numeric are not.
  CREATE TABLE metadata.record_keys (
    ${WORKSPACE},
    type_id uuid NOT NULL,
    record_id uuid NOT NULL,
    slot integer NOT NULL,
    is_unique boolean NOT NULL,
    key text COLLATE "C" NOT NULL,
    target_type_id uuid,
    target_id uuid,
    PRIMARY KEY (workspace_id, type_id, record_id, slot),
    ${OF_RECORD},
    FOREIGN KEY (workspace_id, target_type_id, target_id) REFERENCES metadata.records
  );
  CREATE INDEX record_keys_in_order ON metadata.record_keys (workspace_id, type_id, slot, key, record_id);
  CREATE UNIQUE INDEX record_keys_unique ON metadata.record_keys (workspace_id, type_id, slot, key) WHERE is_unique;
  CREATE INDEX record_keys_by_target ON metadata.record_keys (workspace_id, target_type_id, target_id)
    WHERE target_id IS NOT NULL;
  ${workspaceTable('metadata.record_keys')}

  -- The dates that a trigger has fired for.
  CREATE TABLE metadata.record_firings (
    ${WORKSPACE},
    type_id uuid NOT NULL,
    record_id uuid NOT NULL,
    slot integer NOT NULL,
    value text NOT NULL,
    PRIMARY KEY (workspace_id, type_id, record_id, slot, value),
    ${OF_RECORD}
  );
  ${workspaceTable('metadata.record_firings', 'SELECT, INSERT, DELETE')}`,
);
