import { Injectable, type CallHandler, type ExecutionContext, type NestInterceptor } from '@nestjs/common';
import type { Response } from 'express';
import { from, lastValueFrom, type Observable } from 'rxjs';
import type { EntityManager } from 'typeorm';
import type { Door } from '../doors/door.js';
import { Doors } from '../doors/doors.js';
import { IdempotencyKeys, type Answer } from '../idempotency/idempotency-keys.js';
import { keyedRequest, type KeyedRequest } from '../idempotency/keyed-request.js';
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
    if (keyed && !takesTx(context)) return from(this.around(door, keyed, response, route));
    return from(
      this.doors.through(door, (tx) => {
        request.tx = tx;
        return keyed ? this.once(tx, keyed, response, route) : route();
      }),
    );
  }

  private async once(
    tx: EntityManager,
    keyed: KeyedRequest,
    response: Response,
    route: () => unknown,
  ): Promise<unknown> {
    const earlier = await this.idempotencyKeys.claim(tx, keyed);
    if (earlier) return replay(earlier, response);
    const body = await route();
    await this.idempotencyKeys.keep(tx, keyed, { status: response.statusCode, body });
    return body;
  }

  /** A route that takes no transaction may wait for the outside, so none is held open for it. It must be safe to repeat. */
  private async around(door: Door, keyed: KeyedRequest, response: Response, route: () => unknown): Promise<unknown> {
    const look = await this.doors.begin(door);
    const earlier = await look.lend((tx) => this.idempotencyKeys.claim(tx, keyed)).finally(() => look.rollback());
    if (earlier) return replay(earlier, response);
    const body = await route();
    return this.doors.through(door, (tx) => this.once(tx, keyed, response, () => body));
  }
}

function replay({ status, body }: Answer, response: Response): unknown {
  response.status(status).setHeader('Idempotent-Replayed', 'true');
  return body;
}
