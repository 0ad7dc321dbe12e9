import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, DAY, Refusal } from '#foundation';
import { Secrets, UnreadableSecret, type SecretScope } from '../secrets/secrets.js';
import { selectAnswer, storeAnswer, takeKey } from './idempotency.sql.js';
import type { KeyedRequest } from './keyed-request.js';

export interface Answer {
  status: number;
  body: unknown;
}

/** Keeps answers for a day. They are encrypted, since one may hold a new key or secret. */
@Injectable()
export class IdempotencyKeys {
  constructor(
    private readonly clock: Clock,
    private readonly secrets: Secrets,
  ) {}

  /** Takes the key for this transaction, or returns the answer that it already has. */
  async claim(tx: EntityManager, request: KeyedRequest): Promise<Answer | undefined> {
    const now = this.clock.now();
    if (await takeKey(tx, request, now, new Date(now.getTime() + DAY))) return undefined;
    const { requestHash, answer } = await selectAnswer(tx, request.keyHash);
    if (!requestHash.equals(request.requestHash)) {
      throw new Refusal(422, 'This Idempotency-Key has been used for a different request');
    }
    try {
      return JSON.parse(this.secrets.open(scopeOf(request), answer)) as Answer;
    } catch (error) {
      if (!(error instanceof UnreadableSecret)) throw error;
      throw new Conflict('This request has been carried out, but its answer was encrypted with an earlier secret key');
    }
  }

  keep(tx: EntityManager, request: KeyedRequest, answer: Answer): Promise<void> {
    return storeAnswer(tx, request.keyHash, this.secrets.seal(scopeOf(request), JSON.stringify(answer)));
  }
}

function scopeOf({ workspaceId, keyHash }: KeyedRequest): SecretScope {
  return { workspaceId, purpose: `answer ${keyHash.toString('hex')}` };
}
