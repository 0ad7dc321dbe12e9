import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, newId, NotFound, pageById, requireId, type Page, type PageRequest } from '#foundation';
import type { Endpoint, NewEndpoint } from './endpoint.js';
import { deleteEndpoint, insertEndpoint, listEndpoints } from './endpoints.sql.js';

const MAX_ENDPOINTS = 100;

@Injectable()
export class Endpoints {
  constructor(private readonly clock: Clock) {}

  async create(tx: EntityManager, { url, eventTypes }: NewEndpoint): Promise<Endpoint> {
    const now = this.clock.now();
    const endpoint = await insertEndpoint(tx, { id: newId(now), url, eventTypes, createdAt: now }, MAX_ENDPOINTS);
    if (!endpoint) throw new Conflict(`A workspace has at most ${MAX_ENDPOINTS} endpoints: remove one first`);
    return endpoint;
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Endpoint>> {
    return pageById(page, (afterId, count) => listEndpoints(tx, afterId, count));
  }

  /** Discards its outbox entries, which lets retention remove their events. */
  async remove(tx: EntityManager, id: string): Promise<void> {
    if (!(await deleteEndpoint(tx, requireId('endpoint', id)))) throw new NotFound('endpoint', id);
  }
}
