import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { Request } from 'express';
import type { EntityManager } from 'typeorm';
import type { Door } from '../doors/door.js';

export interface AdmittedRequest extends Request {
  /** The door that the request's key opens. A public route has none. */
  door?: Door;
  tx?: EntityManager;
}

const TAKES_TX = 'tickwork:takes-tx';

export function requestOf(context: ExecutionContext): AdmittedRequest {
  return context.switchToHttp().getRequest<AdmittedRequest>();
}

export function takesTx(context: ExecutionContext): boolean {
  return Reflect.hasMetadata(TAKES_TX, context.getClass().prototype as object, context.getHandler().name);
}

/** The request's transaction. It commits before the answer is sent, and rolls back if the route throws. */
export const Tx: () => ParameterDecorator = createParamDecorator(
  (_: unknown, context: ExecutionContext) => {
    const { tx } = requestOf(context);
    if (!tx) throw new Error('@Tx() needs a controller with @WorkspaceRoutes() or @AdminRoutes()');
    return tx;
  },
  [(target, method) => Reflect.defineMetadata(TAKES_TX, true, target, method ?? '')],
);

/** The id of the workspace whose key came with the request. */
export const WorkspaceId: () => ParameterDecorator = createParamDecorator((_: unknown, context: ExecutionContext) => {
  const { door } = requestOf(context);
  if (door?.role !== 'workspace') throw new Error('@WorkspaceId() needs a controller with @WorkspaceRoutes()');
  return door.workspaceId;
});
