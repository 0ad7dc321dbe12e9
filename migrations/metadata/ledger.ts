import { CURRENT_WORKSPACE, discoverable, workspaceTable } from '../row-security.js';
import { sqlMigration } from '../sql-migration.js';

const WORKSPACE = `workspace_id uuid NOT NULL DEFAULT ${CURRENT_WORKSPACE}::uuid`;

// A function keeps its plans and takes one round trip, which counts when a sweep enters every workspace. It runs with
// its caller's rights, under row-level security. Its settings keep it on the primary key, whatever the statistics say.
const REMOVE_EVENTS = `
  CREATE FUNCTION metadata.remove_events(
    assumed_days integer, after_id uuid, bound uuid, most integer, now timestamptz,
    OUT own_days integer, OUT removed integer, OUT next uuid)
  LANGUAGE plpgsql
  SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
  AS $$
  DECLARE
    -- Bounds are plain variables: under row-level security, a coalesce in a condition keeps it from the index.
    start uuid := coalesce(after_id, '00000000-0000-0000-0000-000000000000');
    through uuid;
    oldest record;
    newest record;
    head metadata.ledger_heads;
    any_held boolean;
    highest bigint;
  BEGIN
    removed := 0;
    own_days := (SELECT retention_days FROM metadata.ledger_heads);
    IF own_days IS DISTINCT FROM assumed_days THEN RETURN; END IF;
    SELECT id, position, append_order INTO oldest FROM metadata.events
    WHERE id > start AND id < bound ORDER BY id LIMIT 1;
    IF NOT FOUND THEN RETURN; END IF;

    INSERT INTO metadata.ledger_heads DEFAULT VALUES ON CONFLICT DO NOTHING;
    SELECT * INTO head FROM metadata.ledger_heads FOR NO KEY UPDATE;
    own_days := head.retention_days;
    IF own_days IS DISTINCT FROM assumed_days THEN RETURN; END IF;

    -- The two ends tell roughly how many lie between, which spares most workspaces the counting.
    SELECT id, position, append_order INTO newest FROM metadata.events WHERE id < bound ORDER BY id DESC LIMIT 1;
    IF coalesce(newest.position - oldest.position, newest.append_order - oldest.append_order) > most THEN
      next := (SELECT id FROM metadata.events WHERE id >= oldest.id AND id < bound ORDER BY id OFFSET most - 1 LIMIT 1);
    END IF;
    through := coalesce(next, newest.id);

    -- Through an array the outbox is always hashed. Stale statistics could turn a join into a quadratic loop.
    -- An event without a position lies past every cursor.
    WITH holding AS (
      SELECT ARRAY(SELECT DISTINCT event_id FROM metadata.outbox
                   WHERE event_id BETWEEN oldest.id AND through) AS ids),
    gone AS (
      DELETE FROM metadata.events
      WHERE id BETWEEN oldest.id AND through AND id NOT IN (SELECT unnest(ids) FROM holding)
      RETURNING position)
    SELECT count(*), max(coalesce(position, head.last_position + 1)), (SELECT cardinality(ids) > 0 FROM holding)
    INTO removed, highest, any_held FROM gone;

    UPDATE metadata.ledger_heads
    SET removals = removals + (removed > 0)::integer, look_at_held_at = CASE WHEN any_held THEN now ELSE look_at_held_at END;
    IF removed > 0 THEN
      -- An earlier removal that reached no further says nothing more.
      DELETE FROM metadata.removals WHERE highest_position <= highest;
      INSERT INTO metadata.removals (number, highest_position) VALUES (head.removals + 1, highest);
    END IF;
  END $$;`;

export const ledger = sqlMigration(
  'Ledger1798761800000',
  `CREATE SCHEMA metadata;
  GRANT USAGE ON SCHEMA metadata TO tickwork_workspace, tickwork_discovery;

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
    removals integer NOT NULL DEFAULT 0,
    retention_days integer, -- null for the default window
    look_at_held_at timestamptz -- set while the outbox may hold events past the window
  );
  CREATE INDEX heads_with_held_events ON metadata.ledger_heads (workspace_id) WHERE look_at_held_at IS NOT NULL;
  ${workspaceTable('metadata.ledger_heads', 'SELECT, INSERT, UPDATE')}
  ${discoverable('metadata.ledger_heads', 'workspace_id, look_at_held_at', 'look_at_held_at IS NOT NULL')}
  ${REMOVE_EVENTS}

  -- How far each removal reached, which tells whether it overtook a cursor made before it.
  CREATE TABLE metadata.removals (
    ${WORKSPACE} REFERENCES metadata.ledger_heads,
    number integer NOT NULL,
    highest_position bigint NOT NULL,
    PRIMARY KEY (workspace_id, number)
  );
  ${workspaceTable('metadata.removals', 'SELECT, INSERT, DELETE')}`,
);
