import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { EntityManager } from 'typeorm';
import { Clock, newId, SECOND } from '#foundation';
import { Doors } from '../doors/doors.js';
import { insertKey, selectLiveKey, type ApiKey } from './api-keys.sql.js';
import { sha256 } from './credentials.js';

const KEY_FORM = /^tw_[\w-]{43}$/;

/** Spares a busy key a second transaction for each request. A revoked key works for at most this long. */
const TRUSTED_FOR = SECOND;

/** Keys are 256 random bits, so a fast hash is enough to make a stolen table useless. */
@Injectable()
export class ApiKeys {
  private readonly recent = new LRUCache<string, { key: ApiKey; readAt: number }>({ max: 10_000 });

  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
  ) {}

  /** Returns the key's text, which is stored nowhere. `tx` is behind the system door. */
  async issue(tx: EntityManager, workspaceId: string, { readOnly = false } = {}): Promise<string> {
    const text = `tw_${randomBytes(32).toString('base64url')}`;
    const createdAt = this.clock.now();
    const id = newId(createdAt);
    await insertKey(tx, { id, workspaceId, readOnly, createdAt, hash: sha256(text), lastCharacters: text.slice(-4) });
    return text;
  }

  async find(text: string): Promise<ApiKey | undefined> {
    if (!KEY_FORM.test(text)) return undefined;
    const hash = sha256(text);
    const name = hash.toString('base64');
    const now = this.clock.now().getTime();
    const known = this.recent.get(name);
    if (known && Math.abs(now - known.readAt) < TRUSTED_FOR) return known.key;
    const key = await this.doors.system((tx) => selectLiveKey(tx, hash));
    if (key) this.recent.set(name, { key, readAt: now });
    return key;
  }
}
