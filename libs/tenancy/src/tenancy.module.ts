import { Global, Module, type DynamicModule } from '@nestjs/common';
import { ApiKeys } from './keys/api-keys.js';
import { SecretKeys, Secrets } from './secrets/secrets.js';
import { Tenants } from './tenants.js';
import { Workspaces } from './workspaces/workspaces.js';

/** Workspaces and their keys. Needs `Doors` and `Clock` as global providers. */
@Global()
@Module({
  providers: [ApiKeys, Secrets, Workspaces, { provide: Tenants, useExisting: Workspaces }],
  exports: [ApiKeys, Secrets, Workspaces, Tenants],
})
export class TenancyModule {
  /** With the keys that `Secrets` needs, and so `TenancyRestModule` and whatever else stores a secret. */
  static forRoot(keys: SecretKeys): DynamicModule {
    return { module: TenancyModule, providers: [{ provide: SecretKeys, useValue: keys }] };
  }
}
