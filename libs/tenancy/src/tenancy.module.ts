import { Global, Module } from '@nestjs/common';
import { ApiKeys } from './keys/api-keys.js';
import { Tenants } from './tenants.js';
import { Workspaces } from './workspaces/workspaces.js';

/** Workspaces and their keys. Needs `Doors` and `Clock` as global providers. */
@Global()
@Module({
  providers: [ApiKeys, Workspaces, { provide: Tenants, useExisting: Workspaces }],
  exports: [ApiKeys, Workspaces, Tenants],
})
export class TenancyModule {}
