import { applyDecorators, SetMetadata } from '@nestjs/common';
import { ApiBearerAuth } from '@nestjs/swagger';

export type Access = 'workspace' | 'admin' | 'public';

export const ACCESS = 'tickwork:access';

/** The names of the OpenAPI security schemes. */
export const SECURITY_SCHEMES = { workspace: 'workspaceKey', admin: 'adminKey' };

/** The routes take a workspace's key, and their `@Tx()` is behind that workspace's door. */
export function WorkspaceRoutes(): ClassDecorator {
  return applyDecorators(SetMetadata(ACCESS, 'workspace'), ApiBearerAuth(SECURITY_SCHEMES.workspace));
}

/** The routes take the admin key, and their `@Tx()` is behind the system door. */
export function AdminRoutes(): ClassDecorator {
  return applyDecorators(SetMetadata(ACCESS, 'admin'), ApiBearerAuth(SECURITY_SCHEMES.admin));
}

/** The routes take no key, and have no `@Tx()`. */
export function PublicRoutes(): ClassDecorator {
  return SetMetadata(ACCESS, 'public');
}
