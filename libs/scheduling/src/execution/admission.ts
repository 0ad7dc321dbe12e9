import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { postponeProbe, readHolds } from '../handlers/holds.js';
import type { HandlerDefinition } from '../handlers/run-handler.js';
import { countRunning, lockAdmission, lockRateLimit, storeGrants, type Grant } from './admission.sql.js';

type RateLimit = NonNullable<HandlerDefinition['rateLimit']>;

/** Grants within one such part of a rate limit's span are stored as one, which bounds the log. */
const GRANT_RESOLUTION = 1 / 100;

export interface Allowance {
  /** How many runs may start now. */
  count: number;
  /** The breaker is open, and this one run is to test the handler. */
  probe: boolean;
  /** When time alone will allow more. */
  opensAt: Date | null;
  grants: Grant[];
}

/** How many of a handler's runs may start, given its hold, its concurrency limit or slot, and its rate limit. */
@Injectable()
export class Admission {
  /** The answer holds until the transaction ends: other workers wait their turn. */
  async allowance(tx: EntityManager, handler: HandlerDefinition, now: Date): Promise<Allowance> {
    const allowance: Allowance = { count: Infinity, probe: false, opensAt: null, grants: [] };
    let holds = await readHolds(tx, handler.names);
    const probeIsDue = (): boolean => holds.every(({ probe_at }) => probe_at && probe_at <= now);
    if (handler.limit || (holds.length > 0 && probeIsDue())) {
      await lockAdmission(tx, handler.limit?.key ?? handler.name);
      if (holds.length > 0) holds = await readHolds(tx, handler.names);
    }
    if (holds.length > 0) {
      if (!probeIsDue()) return { ...allowance, count: 0, opensAt: holds[0]?.probe_at ?? null };
      Object.assign(allowance, { count: 1, probe: true });
    }
    if (handler.limit) {
      allowance.count = Math.min(
        allowance.count,
        Math.max(0, handler.limit.max - (await countRunning(tx, handler.limit.key))),
      );
    }
    if (handler.rateLimit) {
      const { count, ...rest } = await rateAllowance(tx, handler.rateLimit, now);
      Object.assign(allowance, rest, { count: Math.min(allowance.count, count) });
    }
    return allowance;
  }

  async spend(
    tx: EntityManager,
    handler: HandlerDefinition,
    { probe, grants }: Allowance,
    started: number,
    now: Date,
  ): Promise<void> {
    if (started === 0) return;
    if (probe) await postponeProbe(tx, handler.names, now);
    if (!handler.rateLimit) return;
    const { name, per } = handler.rateLimit;
    const partOf = (at: number): number => Math.floor(at / (per * GRANT_RESOLUTION));
    const last = grants.at(-1);
    const at = Math.max(now.getTime(), last?.[0] ?? 0);
    const log: Grant[] =
      last && partOf(last[0]) === partOf(at)
        ? [...grants.slice(0, -1), [at, last[1] + started]]
        : [...grants, [at, started]];
    await storeGrants(tx, name, log);
  }
}

/** A sliding window, since a token bucket lets twice the limit through in one span. */
async function rateAllowance(
  tx: EntityManager,
  { name, max, per }: RateLimit,
  now: Date,
): Promise<Omit<Allowance, 'probe'>> {
  const stored = await lockRateLimit(tx, name);
  const grants = stored.grants.filter(([at]) => at > now.getTime() - per);
  if (stored.held_until && stored.held_until > now) return { count: 0, opensAt: stored.held_until, grants };
  const count = Math.max(0, max - grants.reduce((sum, [, granted]) => sum + granted, 0));
  return { count, opensAt: new Date((grants[0]?.[0] ?? now.getTime()) + per), grants };
}
