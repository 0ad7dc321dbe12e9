import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock } from '#foundation';
import { isSuccess } from '../sending/sender.js';
import { postponeEntries, removeEntries, storeRound, type Attempted, type Recipient } from './delivery.sql.js';
import { healthAfter, retryAt } from './retry-policy.js';
import { WebhookNotices } from './webhook-notices.js';

/** Stores what a page of attempts means for the outbox, the log and the endpoint. */
@Injectable()
export class Recorder {
  constructor(
    private readonly clock: Clock,
    private readonly notices: WebhookNotices,
  ) {}

  /** Needs the endpoint's lock. Answers with the endpoint as it now is. */
  async record(tx: EntityManager, endpoint: Recipient, sentTo: string, attempts: Attempted[]): Promise<Recipient> {
    const { id } = endpoint;
    const now = this.clock.now();
    const delivered = attempts.filter(({ status }) => isSuccess(status)).map(({ eventId }) => eventId);
    const failures = attempts
      .filter(({ status }) => !isSuccess(status))
      .map((attempt) => ({ eventId: attempt.eventId, number: attempt.number, retryAt: retryAt(attempt, now) }));
    // A former URL's answers say nothing of the new one.
    const health = sentTo === endpoint.url ? healthAfter(endpoint, attempts, now) : endpoint;

    await removeEntries(tx, id, delivered);
    const spent = await postponeEntries(tx, id, failures);
    await storeRound(tx, id, health, attempts);

    const reason = endpoint.disabledReason === null && health.disabledReason;
    if (reason) await this.notices.disabled(tx, id, reason);
    else if (spent > 0) await this.notices.undelivered(tx, id);
    return { ...endpoint, ...health };
  }
}
