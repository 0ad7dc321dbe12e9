import { Injectable, Logger, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import { Refusal } from '#foundation';
import type { Door } from '../doors/door.js';
import { AdminKey } from '../keys/admin-key.js';
import { ApiKeys } from '../keys/api-keys.js';
import { bearerToken } from '../keys/credentials.js';
import { RateLimit } from '../keys/rate-limit.js';
import { ACCESS, type Access } from './access.js';
import { requestOf } from './request-context.js';

/** Decides which door a request may use. A route that does not say whom it is for is for nobody. */
@Injectable()
export class AccessGuard implements CanActivate {
  private readonly logger = new Logger(AccessGuard.name);

  constructor(
    private readonly reflector: Reflector,
    private readonly adminKey: AdminKey,
    private readonly apiKeys: ApiKeys,
    private readonly rateLimit: RateLimit,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = requestOf(context);
    const access = this.reflector.get<Access | undefined>(ACCESS, context.getClass());
    if (access === 'workspace') request.door = await this.admitWorkspace(request);
    else if (access === 'admin') request.door = this.admitOperator(request);
    else if (access !== 'public') {
      this.logger.error(`${context.getClass().name} needs @WorkspaceRoutes(), @AdminRoutes() or @PublicRoutes()`);
      throw new Refusal(403, 'This route is open to nobody');
    }
    return true;
  }

  private admitOperator(request: Request): Door {
    if (this.adminKey.matches(bearerToken(request))) return { role: 'system' };
    throw new Refusal(401, 'This route needs the admin key, as "Authorization: Bearer KEY"');
  }

  private async admitWorkspace(request: Request): Promise<Door> {
    const key = await this.apiKeys.find(bearerToken(request));
    if (!key) throw new Refusal(401, `This route needs a workspace's valid key, as "Authorization: Bearer KEY"`);
    this.rateLimit.spend(key.id);
    if (key.readOnly && !['GET', 'HEAD'].includes(request.method)) throw new Refusal(403, 'This key may only read');
    return { role: 'workspace', workspaceId: key.workspaceId };
  }
}
