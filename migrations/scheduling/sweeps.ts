import { discoverable, openToSystem, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

export const sweeps = sqlMigration(
  'Sweeps1798761710000',
  `
  -- A pass is named sweep/pass.
  CREATE TABLE tickwork.passes (
    pass text COLLATE "C" PRIMARY KEY,
    resume_after text, -- the last workspace that had its turn, if the budget ended before all had
    ran_at timestamptz NOT NULL
  );
  GRANT SELECT, INSERT, UPDATE, DELETE ON tickwork.passes TO tickwork_system;

  -- The records that a pass steps over: deferred, backing off or quarantined.
  CREATE TABLE tickwork.set_aside_records (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    retry_at timestamptz NOT NULL, -- infinity in quarantine
    quarantined_at timestamptz,
    failures integer NOT NULL DEFAULT 0,
    until_drained boolean NOT NULL DEFAULT false, -- comes back before retry_at if the pass runs out of other work
    pass text COLLATE "C" NOT NULL,
    workspace_id text COLLATE "C" NOT NULL,
    record_id text COLLATE "C" NOT NULL,
    error text,
    PRIMARY KEY (pass, workspace_id, record_id)
  );
  CREATE INDEX quarantined_records ON tickwork.set_aside_records (id) WHERE quarantined_at IS NOT NULL;
  ${workspaceTable('tickwork.set_aside_records', undefined, 'text')}
  ${openToSystem('tickwork.set_aside_records')}
  ${discoverable('tickwork.set_aside_records', 'pass, workspace_id, record_id, retry_at')}
  `,
);
