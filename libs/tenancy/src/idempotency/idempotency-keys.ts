import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Clock, Conflict, DAY, Refusal } from '#foundation';
import { RestOptions } from '../rest/rest-options.js';
import { selectAnswer, storeAnswer, takeKey } from './idempotency.sql.js';
import type { KeyedRequest } from './keyed-request.js';
import { seal, unseal } from './seal.js';

export interface Answer {
  status: number;
  body: unknown;
}

/** Keeps answers for a day. They are encrypted, since one may hold a new key or secret. */
@Injectable()
export class IdempotencyKeys {
  constructor(
    private readonly clock: Clock,
    private readonly options: RestOptions,
  ) {}

  /** Takes the key for this transaction, or returns the answer that it already has. */
  async claim(tx: EntityManager, request: KeyedRequest): Promise<Answer | undefined> {
    const now = this.clock.now();
    if (await takeKey(tx, request, now, new Date(now.getTime() + DAY))) return undefined;
    const { requestHash, answer } = await selectAnswer(tx, request.keyHash);
    if (!requestHash.equals(request.requestHash)) {
      throw new Refusal(422, 'This Idempotency-Key has been used for a different request');
    }
    const text = unseal(this.options.secretKey, request.keyHash, answer);
    if (text) return JSON.parse(text) as Answer;
    throw new Conflict('This request has been carried out, but its answer was encrypted with an earlier secret key');
  }

  keep(tx: EntityManager, { keyHash }: KeyedRequest, answer: Answer): Promise<void> {
    return storeAnswer(tx, keyHash, seal(this.options.secretKey, keyHash, JSON.stringify(answer)));
  }
}
