import { Injectable } from '@nestjs/common';
import { Notices } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { hasSpentEntries } from '../outbox/outbox.sql.js';
import { MAX_ATTEMPTS } from './retry-policy.js';

const DISABLED = { kind: 'endpoint-disabled', subject: 'webhooks' };
const UNDELIVERED = { kind: 'webhook-undelivered', subject: 'webhooks' };

/** Raises and ends the causes that are about an endpoint. `ref` is its id. */
@Injectable()
export class WebhookNotices {
  constructor(private readonly notices: Notices) {}

  disabled(tx: EntityManager, ref: string, reason: string): Promise<void> {
    const message = `Endpoint ${ref} is disabled. ${reason}. Its entries wait until it is enabled or they are discarded.`;
    return this.notices.raise(tx, { ...DISABLED, ref, message });
  }

  undelivered(tx: EntityManager, ref: string): Promise<void> {
    const message = `Endpoint ${ref} has failed to take an event ${MAX_ATTEMPTS} times. Read its attempts, then retry or discard its entries.`;
    return this.notices.raise(tx, { ...UNDELIVERED, ref, message });
  }

  /** Its workspace has enabled it, removed it, or disabled it on purpose. */
  seenTo(tx: EntityManager, ref: string): Promise<void> {
    return this.notices.clear(tx, { ...DISABLED, ref });
  }

  async entriesChanged(tx: EntityManager, ref: string): Promise<void> {
    if (!(await hasSpentEntries(tx, ref))) await this.notices.clear(tx, { ...UNDELIVERED, ref });
  }
}
