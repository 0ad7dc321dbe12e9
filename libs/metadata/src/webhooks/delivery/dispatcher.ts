import { Schedules, TickJob, type TickFindings } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { MINUTE } from '#foundation';
import { asOwner } from '../../endpoints/endpoint.js';
import { DeliverWebhooks } from './deliver.handler.js';
import { handOver, lockUnattended, soonestEndpoints } from './dispatcher.sql.js';

/** A run that failed or was cancelled never hands its endpoint back. This leaves time for a late one's notice. */
const REPLACE_RUN_AFTER = 10 * MINUTE;

/** Sees to it that each endpoint with due entries has one run that delivers them. */
@TickJob('metadata.outbox', { slot: 'metadata.ledger' })
export class OutboxDispatcher {
  constructor(private readonly schedules: Schedules) {}

  async discover({ tx, now }: { tx: EntityManager; now: Date }): Promise<TickFindings> {
    const endpoints = await soonestEndpoints(tx);
    return { due: endpoints.filter(({ at }) => at <= now), nextAt: endpoints.find(({ at }) => at > now)?.at };
  }

  async apply({ tx, ids, now }: { tx: EntityManager; ids: string[]; now: Date }): Promise<void> {
    const endpoints = await lockUnattended(tx, ids, now);
    if (endpoints.length === 0) return;
    for (const { id, stale } of endpoints) {
      if (stale) await this.schedules.removeByOwner(tx, asOwner(id), { handler: DeliverWebhooks });
    }
    const schedules = await this.schedules.putMany(
      tx,
      DeliverWebhooks,
      endpoints.map(({ id }) => ({ owner: asOwner(id), timing: { kind: 'once', at: now.toISOString() } })),
    );
    await handOver(tx, schedules, new Date(now.getTime() + REPLACE_RUN_AFTER));
  }
}
