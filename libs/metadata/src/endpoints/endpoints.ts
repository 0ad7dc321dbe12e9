import { Injectable } from '@nestjs/common';
import { Schedules } from 'tickwork/scheduling';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, DAY, InvalidInput, newId, pageById, toMilliseconds } from '#foundation';
import type { Page, PageRequest } from '#foundation';
import { WebhookNotices } from '../webhooks/delivery/webhook-notices.js';
import { Outbox } from '../webhooks/outbox/outbox.js';
import { AddressGuard, literalAddress } from '../webhooks/sending/address-guard.js';
import { asOwner } from './endpoint.js';
import type { Endpoint, EndpointChange, EndpointWithSecret, NewEndpoint, SecretRotation } from './endpoint.js';
import * as sql from './endpoints.sql.js';
import { SigningSecrets } from './signing-secrets.js';

const MAX_ENDPOINTS = 100;

@Injectable()
export class Endpoints {
  constructor(
    private readonly clock: Clock,
    private readonly schedules: Schedules,
    private readonly guard: AddressGuard,
    private readonly secrets: SigningSecrets,
    private readonly outbox: Outbox,
    private readonly notices: WebhookNotices,
  ) {}

  async create(tx: EntityManager, { url, eventTypes }: NewEndpoint): Promise<EndpointWithSecret> {
    this.refuseGuarded(url);
    const createdAt = this.clock.now();
    const { secret, sealed } = this.secrets.issue(await sql.lockEndpointList(tx));
    const row = { id: newId(createdAt), url, eventTypes, sealed, createdAt };
    const endpoint = await sql.insertEndpoint(tx, row, MAX_ENDPOINTS);
    if (!endpoint) throw new Conflict(`A workspace has at most ${MAX_ENDPOINTS} endpoints: remove one first`);
    return { ...endpoint, secret };
  }

  get(tx: EntityManager, id: string): Promise<Endpoint> {
    return sql.readEndpoint(tx, id);
  }

  list(tx: EntityManager, page: PageRequest = {}): Promise<Page<Endpoint>> {
    return pageById(page, (afterId, count) => sql.listEndpoints(tx, afterId, count));
  }

  /** Entries that wait stay, and a new URL gets them at once. */
  async change(tx: EntityManager, endpointId: string, change: EndpointChange): Promise<Endpoint> {
    if (change.url) this.refuseGuarded(change.url);
    const { id, url } = await this.get(tx, await sql.requireLocked(tx, endpointId));
    await sql.updateEndpoint(tx, id, change);
    if (change.url && change.url !== url) await this.startAfresh(tx, id);
    return this.get(tx, id);
  }

  /** Every entry that waits becomes due, with fresh attempts. */
  async enable(tx: EntityManager, endpointId: string): Promise<Endpoint> {
    const id = await sql.requireLocked(tx, endpointId);
    await sql.storeDisabledReason(tx, id, null);
    await this.startAfresh(tx, id);
    await this.notices.seenTo(tx, id);
    return this.get(tx, id);
  }

  /** It still gets entries, which wait. */
  async disable(tx: EntityManager, endpointId: string): Promise<Endpoint> {
    const id = await sql.requireLocked(tx, endpointId);
    await sql.storeDisabledReason(tx, id, 'It was disabled by hand');
    await this.notices.seenTo(tx, id);
    return this.get(tx, id);
  }

  async rotateSecret(
    tx: EntityManager,
    endpointId: string,
    rotation: SecretRotation = {},
  ): Promise<EndpointWithSecret> {
    const overlap = toMilliseconds(rotation.overlap ?? DAY, 'overlap', 0, 30 * DAY);
    const id = await sql.requireLocked(tx, endpointId);
    const earlier = await sql.readSecrets(tx, id);
    const { secret, sealed } = this.secrets.issue(earlier.workspaceId, { sealed: earlier.sealed, overlap });
    await sql.storeSecrets(tx, id, sealed);
    return { ...(await this.get(tx, id)), secret };
  }

  /** Discards its outbox entries, which lets retention remove their events. */
  async remove(tx: EntityManager, endpointId: string): Promise<void> {
    const id = await sql.requireLocked(tx, endpointId);
    // First, because appends wait from the moment that the endpoint itself is deleted.
    await this.outbox.discard(tx, id);
    await this.schedules.removeByOwner(tx, asOwner(id));
    await this.notices.seenTo(tx, id);
    await sql.deleteEndpoint(tx, id);
  }

  private async startAfresh(tx: EntityManager, id: string): Promise<void> {
    await sql.forgetFailures(tx, id);
    await this.outbox.retry(tx, id);
  }

  /** A name is checked when it is connected to, as what it resolves to can change. */
  private refuseGuarded(url: string): void {
    const address = literalAddress(new URL(url).hostname);
    if (address && !this.guard.allows(address)) {
      throw new InvalidInput('url', 'must have a public address, or one in a range that the operator allows');
    }
  }
}
