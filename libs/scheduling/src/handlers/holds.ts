import type { EntityManager } from 'typeorm';
import { rows, SECOND } from '#foundation';
import { clearSubject, raiseCauses } from '../notices/causes.js';
import { SYSTEM } from '../scopes.js';

export const PROBE_INTERVAL = 30 * SECOND;

const HELD = 'handler-held';

export interface HoldRow {
  handler: string;
  reason: string;
  held_at: Date;
  probe_at: Date | null;
}

export function readHolds(tx: EntityManager, names: string[]): Promise<HoldRow[]> {
  return rows(tx, 'SELECT * FROM tickwork.holds WHERE handler = ANY ($1)', [names]);
}

/** A hold by hand replaces the breaker's, and never the other way round. */
export async function placeHold(
  tx: EntityManager,
  handler: string,
  reason: string,
  by: 'hand' | 'breaker',
  now: Date,
): Promise<void> {
  const placed = await rows(
    tx,
    `INSERT INTO tickwork.holds (handler, reason, held_at, probe_at) VALUES ($1, $2, $3, $4)
     ON CONFLICT (handler) DO UPDATE SET reason = $2, probe_at = NULL WHERE $4::timestamptz IS NULL RETURNING 1`,
    [handler, reason, now, by === 'breaker' ? new Date(now.getTime() + PROBE_INTERVAL) : null],
  );
  if (placed.length === 0) return;
  const until = by === 'hand' ? 'until it is released' : 'until a probe succeeds or it is released';
  const message = `${handler} is held, and its runs wait ${until}. ${reason}`;
  await raiseCauses(tx, [{ kind: HELD, subject: handler, workspaceId: SYSTEM, message }], now);
}

export async function liftHolds(tx: EntityManager, names: string[], by: 'hand' | 'breaker'): Promise<void> {
  const lifted = await rows<{ handler: string }>(
    tx,
    'DELETE FROM tickwork.holds WHERE handler = ANY ($1) AND ($2 OR probe_at IS NOT NULL) RETURNING handler',
    [names, by === 'hand'],
  );
  for (const { handler } of lifted) await clearSubject(tx, HELD, handler);
}

export async function postponeProbe(tx: EntityManager, names: string[], now: Date): Promise<void> {
  const next = new Date(now.getTime() + PROBE_INTERVAL);
  await rows(tx, 'UPDATE tickwork.holds SET probe_at = $2 WHERE handler = ANY ($1) AND probe_at IS NOT NULL', [
    names,
    next,
  ]);
}
