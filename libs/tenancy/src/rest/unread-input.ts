import type { ExecutionContext } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { Refusal, refuseUnknown } from '#foundation';
import { requestOf } from './request-context.js';

/** Refuses a body or query that the route would never look at, so that no part of a request is dropped in silence. */
export function refuseUnreadInput(context: ExecutionContext): void {
  const { body, query, headers } = requestOf(context) as {
    body: unknown;
    query: object;
    headers: Record<string, unknown>;
  };
  const parameters = Reflect.getMetadata(ROUTE_ARGS_METADATA, context.getClass(), context.getHandler().name) as object;
  const takes = (type: RouteParamtypes): boolean =>
    Object.keys(parameters ?? {}).some((key) => key.startsWith(`${type}:`));

  if (takes(RouteParamtypes.REQUEST)) return;
  if (body === undefined && (Number(headers['content-length']) > 0 || headers['transfer-encoding'])) {
    throw new Refusal(415, 'The body must be JSON, sent with "Content-Type: application/json"');
  }
  if (!takes(RouteParamtypes.BODY)) refuseUnknown(body ?? {}, [], '');
  if (!takes(RouteParamtypes.QUERY)) refuseUnknown(query, [], '');
}
