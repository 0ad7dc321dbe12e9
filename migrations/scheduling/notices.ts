import { openToSystem } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const systemTable = (table: string): string =>
  `ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; ${openToSystem(table)}`;

export const notices = sqlMigration(
  'Notices1798761720000',
  `
  -- What has happened to the causes since notices were last brought up to date. Writers only append, so they
  -- never wait for each other, and a cause that ends before anyone has looked still leaves a trace.
  CREATE TABLE tickwork.cause_changes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    subject text NOT NULL,
    workspace_id text COLLATE "C" NOT NULL,
    causes integer NOT NULL, -- how many more there are, or fewer
    example text,
    raised_at timestamptz
  );
  ${systemTable('tickwork.cause_changes')}

  CREATE FUNCTION tickwork.record_cause_changes() RETURNS trigger LANGUAGE plpgsql SET role = tickwork_system AS $$
  BEGIN
    IF TG_OP = 'INSERT' THEN
      INSERT INTO tickwork.cause_changes (kind, subject, workspace_id, causes, example, raised_at)
      SELECT kind, subject, workspace_id, count(*), max(message COLLATE "C"), max(raised_at) FROM added GROUP BY 1, 2, 3;
    ELSIF TG_OP = 'DELETE' THEN
      INSERT INTO tickwork.cause_changes (kind, subject, workspace_id, causes)
      SELECT kind, subject, workspace_id, -count(*) FROM removed GROUP BY 1, 2, 3;
    ELSE
      INSERT INTO tickwork.cause_changes (kind, subject, workspace_id, causes, example)
      SELECT kind, subject, workspace_id, sum(causes), max(message COLLATE "C")
      FROM (
        SELECT kind, subject, workspace_id, 1 AS causes, message FROM added
        UNION ALL SELECT kind, subject, workspace_id, -1, NULL FROM removed) AS both_sides
      GROUP BY 1, 2, 3;
    END IF;
    RETURN NULL;
  END $$;
  CREATE TRIGGER raised AFTER INSERT ON tickwork.causes REFERENCING NEW TABLE AS added
    EXECUTE FUNCTION tickwork.record_cause_changes();
  CREATE TRIGGER changed AFTER UPDATE ON tickwork.causes REFERENCING OLD TABLE AS removed NEW TABLE AS added
    EXECUTE FUNCTION tickwork.record_cause_changes();
  CREATE TRIGGER cleared AFTER DELETE ON tickwork.causes REFERENCING OLD TABLE AS removed
    EXECUTE FUNCTION tickwork.record_cause_changes();

  CREATE TABLE tickwork.cause_counts (
    kind text NOT NULL,
    subject text NOT NULL,
    workspace_id text COLLATE "C" NOT NULL,
    causes integer NOT NULL,
    PRIMARY KEY (kind, subject, workspace_id)
  );
  CREATE INDEX cause_counts_emptied ON tickwork.cause_counts (causes) WHERE causes <= 0;
  ${systemTable('tickwork.cause_counts')}

  CREATE TABLE tickwork.notices (
    id uuid PRIMARY KEY,
    kind text NOT NULL,
    subject text NOT NULL,
    state text NOT NULL GENERATED ALWAYS AS (
      CASE WHEN resolved_at IS NOT NULL THEN 'resolved' WHEN acknowledged_at IS NOT NULL THEN 'acknowledged' ELSE 'open' END
    ) STORED,
    only_workspace text NOT NULL, -- '' for several, or none
    example text NOT NULL,
    cause_count integer NOT NULL,
    workspace_count integer NOT NULL,
    opened_at timestamptz NOT NULL,
    last_raised_at timestamptz NOT NULL,
    acknowledged_at timestamptz,
    acknowledged_by text,
    resolved_at timestamptz,
    announcements integer NOT NULL,
    known_at timestamptz NOT NULL,
    has_news boolean NOT NULL
  );
  CREATE UNIQUE INDEX one_unresolved_notice ON tickwork.notices (kind, subject) WHERE resolved_at IS NULL;
  CREATE INDEX notices_by_subject ON tickwork.notices (kind, subject, resolved_at);
  CREATE INDEX notices_by_resolution ON tickwork.notices (resolved_at);
  ${systemTable('tickwork.notices')}

  -- Messages that are still to be sent.
  CREATE TABLE tickwork.notice_deliveries (
    notice_id uuid NOT NULL REFERENCES tickwork.notices ON DELETE CASCADE,
    channel text NOT NULL,
    announcement integer NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    next_at timestamptz NOT NULL,
    PRIMARY KEY (notice_id, channel)
  );
  CREATE INDEX notice_deliveries_due ON tickwork.notice_deliveries (channel, next_at);
  ${systemTable('tickwork.notice_deliveries')}
  `,
);
