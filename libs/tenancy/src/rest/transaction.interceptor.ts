import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { Response } from 'express';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { Doors } from '../doors/doors.js';
import { IdempotencyKeys } from '../idempotency/idempotency-keys.js';
import { keyedRequest } from '../idempotency/keyed-request.js';
import { requestOf, takesTx } from './request-context.js';
import { refuseUnreadInput } from './unread-input.js';

/** Runs a route, and the record of its `Idempotency-Key`, in one transaction behind the caller's door. */
@Injectable()
export class TransactionInterceptor implements NestInterceptor {
  constructor(
    private readonly doors: Doors,
    private readonly idempotencyKeys: IdempotencyKeys,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler<unknown>): Observable<unknown> {
    const request = requestOf(context);
    const { door } = request;
    if (!door) return next.handle();
    refuseUnreadInput(context);
    const keyed = keyedRequest(request, door);
    if (!keyed && !takesTx(context)) return next.handle();

    const response = context.switchToHttp().getResponse<Response>();
    const route = (): Promise<unknown> => lastValueFrom(next.handle(), { defaultValue: undefined });
    return from(
      this.doors.through(door, async (tx) => {
        request.tx = tx;
        if (!keyed) return route();
        const earlier = await this.idempotencyKeys.claim(tx, keyed);
        if (earlier) {
          response.status(earlier.status).setHeader('Idempotent-Replayed', 'true');
          return earlier.body;
        }
        const body = await route();
        await this.idempotencyKeys.keep(tx, keyed, { status: response.statusCode, body });
        return body;
      }),
    );
  }
}
