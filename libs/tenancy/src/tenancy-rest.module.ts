import { Module, type DynamicModule } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { IdempotencyKeys } from './idempotency/idempotency-keys.js';
import { AdminKey } from './keys/admin-key.js';
import { RateLimit } from './keys/rate-limit.js';
import { AccessGuard } from './rest/access.guard.js';
import { InputPipe } from './rest/input.pipe.js';
import { ProblemFilter } from './rest/problems.js';
import { RestOptions } from './rest/rest-options.js';
import { TransactionInterceptor } from './rest/transaction.interceptor.js';
import { WorkspacesController } from './workspaces/workspaces.controller.js';

/** Applies the REST conventions to every route of the app, and serves the workspace routes. */
@Module({})
export class TenancyRestModule {
  static forRoot(options: RestOptions): DynamicModule {
    return {
      module: TenancyRestModule,
      controllers: [WorkspacesController],
      providers: [
        AdminKey,
        IdempotencyKeys,
        RateLimit,
        { provide: RestOptions, useValue: options },
        { provide: APP_GUARD, useClass: AccessGuard },
        { provide: APP_INTERCEPTOR, useClass: TransactionInterceptor },
        { provide: APP_PIPE, useClass: InputPipe },
        { provide: APP_FILTER, useClass: ProblemFilter },
      ],
      exports: [AdminKey],
    };
  }
}
