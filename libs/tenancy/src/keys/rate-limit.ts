import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Clock, Refusal, SECOND } from '#foundation';
import { RestOptions } from '../rest/rest-options.js';

const DEFAULT_REQUESTS_PER_SECOND = 5_000;
const BURST_SECONDS = 2;

/** A token bucket for each key. It lives in the process, so it holds with Redis down. */
@Injectable()
export class RateLimit {
  private readonly buckets = new LRUCache<string, { tokens: number; at: number }>({ max: 100_000 });
  private readonly perSecond: number;

  constructor(
    private readonly clock: Clock,
    options: RestOptions,
  ) {
    this.perSecond = options.requestsPerSecond ?? DEFAULT_REQUESTS_PER_SECOND;
  }

  spend(keyId: string): void {
    const now = this.clock.now().getTime();
    const capacity = this.perSecond * BURST_SECONDS;
    const { tokens, at } = this.buckets.get(keyId) ?? { tokens: capacity, at: now };
    const available = Math.min(capacity, tokens + (Math.max(0, now - at) * this.perSecond) / SECOND);
    if (available < 1) throw new Refusal(429, `A key may make ${this.perSecond} requests a second`);
    this.buckets.set(keyId, { tokens: available - 1, at: now });
  }
}
