import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { DEFAULT_PAGE_SIZE, InvalidInput, pageById, type Page, type PageRequest } from '#foundation';
import { readEndpoint, requireLocked } from '../../endpoints/endpoints.sql.js';
import { WebhookNotices } from '../delivery/webhook-notices.js';
import { Replays } from '../replay/replays.js';
import type { AttemptQuery, EntryChoice, EntryCount, OutboxEntry, WebhookAttempt } from './outbox.shapes.js';
import { deleteEntries, endRest, listAttempts, listEntries, renewEntries } from './outbox.sql.js';

/** What waits for an endpoint, and what has been tried. */
@Injectable()
export class Outbox {
  constructor(
    private readonly notices: WebhookNotices,
    private readonly replays: Replays,
  ) {}

  async entries(tx: EntityManager, endpointId: string, page: PageRequest = {}): Promise<Page<OutboxEntry>> {
    const { id } = await readEndpoint(tx, endpointId);
    return pageById(page, (afterId, count) => listEntries(tx, id, afterId, count));
  }

  /** Newest first. */
  async attempts(tx: EntityManager, endpointId: string, query: AttemptQuery = {}): Promise<Page<WebhookAttempt>> {
    const { id } = await readEndpoint(tx, endpointId);
    const { limit = DEFAULT_PAGE_SIZE, cursor = '0' } = query;
    if (!/^\d{1,15}$/.test(cursor)) throw new InvalidInput('cursor', 'is not a cursor of this list');
    const found = await listAttempts(tx, id, query, limit + 1);
    const data = found.slice(0, limit);
    return { data, nextCursor: found.length > limit ? String(data.at(-1)?.position) : null };
  }

  /** Makes entries that have failed due now, with fresh attempts. */
  async retry(tx: EntityManager, endpointId: string, { eventId }: EntryChoice = {}): Promise<EntryCount> {
    const id = await requireLocked(tx, endpointId);
    await endRest(tx, id);
    const changed = await renewEntries(tx, id, eventId);
    await this.notices.entriesChanged(tx, id);
    return changed;
  }

  /** Lets retention remove their events. Discarding all also stops a replay. */
  async discard(tx: EntityManager, endpointId: string, { eventId }: EntryChoice = {}): Promise<EntryCount> {
    const id = await requireLocked(tx, endpointId);
    if (!eventId) await this.replays.stop(tx, id);
    const changed = await deleteEntries(tx, id, eventId);
    await this.notices.entriesChanged(tx, id);
    return changed;
  }
}
