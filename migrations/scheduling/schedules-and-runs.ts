import { CURRENT_WORKSPACE, openToSystem, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const sharedTable = (table: string): string => workspaceTable(table, undefined, 'text') + openToSystem(table);

export const schedulesAndRuns = sqlMigration(
  'SchedulesAndRuns1798761700000',
  `
  CREATE SCHEMA IF NOT EXISTS tickwork;
  GRANT USAGE ON SCHEMA tickwork TO tickwork_workspace, tickwork_discovery, tickwork_system;

  -- workspace_id is text, to suit any host's tenant ids. '' is the system, and '*' is the sweeps.
  CREATE FUNCTION tickwork.current_workspace() RETURNS text LANGUAGE sql STABLE
    RETURN coalesce(${CURRENT_WORKSPACE}, '');

  -- Indexing due work by minute, then workspace, lets the dispatcher step over one workspace's backlog
  -- and never look at what is not yet due. Sweeps come before everything.
  CREATE FUNCTION tickwork.wake_minute(workspace_id text, wake_at timestamptz) RETURNS timestamptz
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN workspace_id = '*' THEN '-infinity' ELSE date_bin('1 minute', wake_at, '2000-01-01Z') END;

  CREATE TABLE tickwork.schedules (
    id uuid PRIMARY KEY,
    workspace_id text COLLATE "C" NOT NULL,
    owner_type text COLLATE "C" NOT NULL,
    owner_id text COLLATE "C" NOT NULL,
    handler text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    timing jsonb NOT NULL,
    payload jsonb,
    policies jsonb, -- only what overrides the handler's
    run_limit integer,
    jitter_ms integer NOT NULL,
    next_run_at timestamptz,
    superseded jsonb, -- stretches of earlier definitions that were due, and undispatched, when it changed
    last_due_at timestamptz,
    runs_made integer NOT NULL DEFAULT 0,
    wake_at timestamptz, -- when the dispatcher should next look; NULL while something else must happen first
    failed_run_ids uuid[], -- the failures since the last success
    paused_at timestamptz,
    pause_cause text,
    pause_reason text,
    resumed_at timestamptz,
    pruned_through timestamptz, -- the latest occurrence that retention has removed from the history
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    CONSTRAINT schedules_identity UNIQUE (workspace_id, owner_type, owner_id, handler, key)
  );
  CREATE INDEX schedules_of_workspace ON tickwork.schedules (workspace_id, id);
  CREATE INDEX schedules_due ON tickwork.schedules (tickwork.wake_minute(workspace_id, wake_at), workspace_id, wake_at)
    WHERE wake_at IS NOT NULL;
  ${sharedTable('tickwork.schedules')}

  -- parked: waits for its schedule to let it go.   timed: to be published at wake_at.
  -- gated: waits for its handler to have room.     published: in Redis, and published again at wake_at.
  CREATE TYPE tickwork.stage AS ENUM
    ('parked', 'timed', 'gated', 'published', 'running', 'succeeded', 'failed', 'skipped', 'cancelled');

  -- History outlives its schedule, so there is no foreign key. Ids sort by due_at.
  CREATE TABLE tickwork.runs (
    id uuid PRIMARY KEY,
    schedule_id uuid NOT NULL,
    due_at timestamptz NOT NULL,
    trigger_number integer NOT NULL DEFAULT 0, -- tells apart the runs triggered by hand at one instant
    stage tickwork.stage NOT NULL,
    jitter_offset integer NOT NULL DEFAULT 0, -- how many milliseconds after due_at it is meant to start
    queued_at timestamptz NOT NULL,
    wake_at timestamptz,
    not_before timestamptz, -- the end of its backoff or snooze, which a pause does not cut short
    started_at timestamptz,
    finished_at timestamptz,
    closed_at timestamptz, -- NULL while outstanding, which a failure is until it is retried or dismissed
    lease_id uuid,
    failures smallint NOT NULL DEFAULT 0, -- attempts spent
    losses smallint NOT NULL DEFAULT 0,
    alone boolean NOT NULL DEFAULT false, -- the only suspect in its process, so a loss is its own
    awaited boolean NOT NULL DEFAULT false, -- its success must wake its schedule
    forced boolean NOT NULL DEFAULT false, -- asked for by hand during a pause, which therefore does not hold it
    workspace_id text COLLATE "C" NOT NULL,
    handler text COLLATE "C" NOT NULL,
    owner_type text COLLATE "C" NOT NULL,
    owner_id text COLLATE "C" NOT NULL,
    origin text NOT NULL,
    payload jsonb,
    correction jsonb, -- a payload put while an attempt was going, for the attempts after it
    policies jsonb,
    worker text,
    app_version text,
    ended_attempts jsonb,
    invalid_since timestamptz,
    reason text,
    skipped_until timestamptz,
    progress jsonb,
    result jsonb,
    CONSTRAINT one_run_per_occurrence UNIQUE (schedule_id, due_at, trigger_number)
  );
  CREATE INDEX runs_of_workspace ON tickwork.runs (workspace_id, id);
  CREATE INDEX runs_outstanding ON tickwork.runs (schedule_id) WHERE closed_at IS NULL;
  CREATE INDEX runs_due ON tickwork.runs (tickwork.wake_minute(workspace_id, wake_at), workspace_id, wake_at)
    WHERE wake_at IS NOT NULL;
  CREATE INDEX runs_gated ON tickwork.runs (handler, workspace_id, id) WHERE stage = 'gated';
  ${sharedTable('tickwork.runs')}

  CREATE TABLE tickwork.steps (
    workspace_id text COLLATE "C" NOT NULL,
    run_id uuid NOT NULL,
    name text NOT NULL,
    position integer NOT NULL,
    finished_at timestamptz,
    result jsonb,
    PRIMARY KEY (run_id, name)
  );
  ${sharedTable('tickwork.steps')}

  CREATE TABLE tickwork.leases (
    id uuid PRIMARY KEY,
    run_ids uuid[] NOT NULL,
    limit_key text, -- the slot or concurrency limit that its runs count against
    expires_at timestamptz NOT NULL
  ) WITH (toast_tuple_target = 8160); -- random ids do not compress

  CREATE TABLE tickwork.holds (
    handler text PRIMARY KEY,
    reason text NOT NULL,
    held_at timestamptz NOT NULL,
    probe_at timestamptz -- NULL for a hold by hand
  );

  CREATE TABLE tickwork.rate_limits (
    name text PRIMARY KEY,
    grants jsonb NOT NULL DEFAULT '[]',
    held_until timestamptz
  );

  CREATE TABLE tickwork.declarations (
    handler text NOT NULL,
    fingerprint text NOT NULL,
    policies jsonb NOT NULL,
    scope text,
    first_seen_at timestamptz NOT NULL,
    seen_at timestamptz NOT NULL, -- when a worker last said that it has this handler
    applied_at timestamptz,
    PRIMARY KEY (handler, fingerprint)
  );
  GRANT SELECT, INSERT, UPDATE, DELETE
    ON tickwork.leases, tickwork.holds, tickwork.rate_limits, tickwork.declarations TO tickwork_system;

  -- One row for each thing that needs attention. Notices merge them by kind and subject.
  CREATE TABLE tickwork.causes (
    kind text NOT NULL,
    subject text NOT NULL,
    workspace_id text COLLATE "C" NOT NULL,
    ref text NOT NULL,
    message text NOT NULL,
    raised_at timestamptz NOT NULL,
    PRIMARY KEY (kind, subject, workspace_id, ref)
  );
  CREATE INDEX causes_by_ref ON tickwork.causes (ref);
  ${sharedTable('tickwork.causes')}

  -- The fence: it raises, so that the COMMIT sent along with it cannot happen. Answers whether a schedule was woken.
  CREATE FUNCTION tickwork.finish_runs(lease uuid, ids uuid[], at timestamptz, results jsonb) RETURNS boolean
    LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    finished integer;
    waiting uuid[];
  BEGIN
    WITH done AS (
      UPDATE tickwork.runs
      SET stage = 'succeeded', lease_id = NULL, finished_at = at, closed_at = at, reason = NULL, result = results -> id::text
      WHERE id = ANY (ids) AND lease_id = lease
      RETURNING schedule_id, awaited)
    SELECT count(*), array_agg(schedule_id) FILTER (WHERE awaited) INTO finished, waiting FROM done;
    IF finished < cardinality(ids) THEN
      RAISE EXCEPTION 'This worker no longer holds the run' USING ERRCODE = 'TW001';
    END IF;
    IF waiting IS NULL THEN
      RETURN false;
    END IF;
    UPDATE tickwork.schedules
    SET wake_at = least(wake_at, at), failed_run_ids = CASE WHEN pause_cause = 'failures' THEN failed_run_ids END
    WHERE id = ANY (waiting);
    RETURN true;
  END $$;

  -- The fence for a transaction that does not finish its run, behind whichever door.
  CREATE FUNCTION tickwork.hold_run(lease uuid, run uuid) RETURNS void LANGUAGE plpgsql SET role = tickwork_system AS $$
  BEGIN
    PERFORM FROM tickwork.runs WHERE id = run AND lease_id = lease FOR SHARE;
    IF NOT FOUND THEN
      RAISE EXCEPTION 'This worker no longer holds the run' USING ERRCODE = 'TW001';
    END IF;
  END $$;
  `,
);
