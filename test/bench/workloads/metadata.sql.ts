import { idOf, workspaces } from '../service/seeds.sql.ts';

export const FIRST_WORKSPACE = 'SELECT id FROM tenancy.workspaces ORDER BY id LIMIT 1';

const eventId = (at: string, n: string): string =>
  `(lpad(to_hex((extract(epoch FROM ${at}) * 1000)::bigint), 12, '0') || '70008' || lpad(to_hex(${n}), 15, '0'))::uuid`;

const DATA = `jsonb_build_object('checkoutId', md5(n::text)::uuid, 'total', 1999, 'currency', 'EUR')`;

export const WORKSPACES = 1000;
export const OLD = 1_000_000;
export const YOUNG = 200_000;
/** These come on top of the old events that go. */
export const HELD = 12_000;

const HEADS = `
  INSERT INTO metadata.ledger_heads (workspace_id, last_position)
  SELECT workspace_id, max(position) FROM metadata.events GROUP BY 1;`;

/**
 * 1,200,000 events that have been read, of which 1,000,000 can go. Mingled, they lie in order of time, as workspaces
 * that are all busy at once leave them. Grouped, each workspace's lie together, as after an import or a CLUSTER.
 */
export function agedLedger(layout: 'mingled' | 'grouped'): string {
  return `${workspaces(WORKSPACES)}
    SET work_mem = '256MB';
    INSERT INTO metadata.events (workspace_id, id, position, occurred_at, type, data)
    SELECT ids[owner + 1], ${eventId('at', 'n')}, position, at, 'checkout.expired', ${DATA}
    FROM (SELECT array_agg(id) AS ids FROM tenancy.workspaces) AS known, (
      SELECT n, owner, row_number() OVER (PARTITION BY owner ORDER BY n) AS position,
        now() + n * interval '1 second' - CASE WHEN n <= ${OLD + HELD} THEN interval '110 days' ELSE '30 days' END AS at
      FROM generate_series(1, ${OLD + YOUNG}) n, abs(hashint4(n) % ${WORKSPACES}) AS owner
      ORDER BY ${layout === 'mingled' ? 'n' : 'owner, n'}) AS event;
    ${HEADS}
    INSERT INTO metadata.endpoints (workspace_id, id, url, event_types, secrets, created_at, disabled_reason)
    SELECT id, id, 'http://127.0.0.1/', '{checkout.*}', '', now(), 'Never sent to' FROM tenancy.workspaces;
    INSERT INTO metadata.outbox (workspace_id, event_id, endpoint_id, created_at)
    SELECT workspace_id, id, workspace_id, occurred_at FROM metadata.events
    WHERE occurred_at < now() - interval '90 days' ORDER BY md5(id::text) LIMIT ${HELD};`;
}

/** As the superuser, whom row-level security does not bind. */
export const BARE_DELETE = `
  DELETE FROM metadata.events WHERE occurred_at < $1 AND NOT EXISTS (
    SELECT FROM metadata.outbox WHERE outbox.workspace_id = events.workspace_id AND event_id = events.id)`;

export const WHAT_IS_LEFT = `
  SELECT count(*)::integer AS events, count(*) FILTER (WHERE occurred_at < now() - interval '90 days')::integer AS old,
    (SELECT count(*)::integer FROM metadata.outbox JOIN metadata.events USING (workspace_id) WHERE id = event_id) AS held
  FROM metadata.events WHERE type = 'checkout.expired'`;

export const WAITING_FOR_LOCKS = `
  SELECT count(*)::integer AS count FROM pg_stat_activity
  WHERE wait_event_type = 'Lock' AND wait_event <> 'extend' AND query LIKE '%INSERT INTO metadata.events%'`;

/** One workspace's young events, all read before. A hundred of them, evenly spread, have the type `rare`. */
export function youngLedger(count: number): string {
  return `${workspaces(1)}
    INSERT INTO metadata.events (workspace_id, id, position, occurred_at, type, data)
    SELECT ${idOf('workspace', '0')}, ${eventId('at', 'n')}, n, at,
      CASE WHEN n % ${count / 100} = 0 THEN 'rare' ELSE 'checkout.expired' END, ${DATA}
    FROM (SELECT n, now() - interval '30 days' + n * interval '1 second' AS at FROM generate_series(1, ${count}) n) AS event;
    ${HEADS}`;
}

/** Events of the first workspace that nobody has read. */
export function unreadEvents(count: number, age: string): string {
  return `
    INSERT INTO metadata.events (workspace_id, id, occurred_at, type, data)
    SELECT ${idOf('workspace', '0')}, ${eventId('at', 'n')}, at, 'checkout.expired', ${DATA}
    FROM (SELECT n, now() - interval '${age}' + n * interval '1 ms' AS at FROM generate_series(1, ${count}) n) AS event;`;
}

export const OUTBOX_OF_ALL = `
  INSERT INTO metadata.outbox (workspace_id, event_id, endpoint_id, created_at)
  SELECT workspace_id, events.id, endpoints.id, occurred_at FROM metadata.events JOIN metadata.endpoints USING (workspace_id)`;

export const EVENTS_TO_SEND = 'SELECT id, type, occurred_at AS timestamp, data FROM metadata.events ORDER BY id';

export const LOG_ATTEMPTS = `
  INSERT INTO metadata.webhook_attempts (workspace_id, endpoint_id, position, event_id, started_at, duration_ms, number, status)
  SELECT ${idOf('workspace', '0')}, ${idOf('endpoint', '0')}, position, id, at, ms, 1, status
  FROM json_to_recordset($1) AS attempt (position bigint, id uuid, at timestamptz, ms integer, status smallint)`;

export const DELIVERIES_LOGGED = 'SELECT count(*)::integer AS count FROM metadata.webhook_attempts WHERE status = 204';
