import { Module, type DynamicModule } from '@nestjs/common';
import { BooksModule } from 'tickwork/books';
import { MetadataModule } from 'tickwork/metadata';
import { OrdersModule } from 'tickwork/orders';
import { SchedulingModule } from 'tickwork/scheduling';
import { IdempotencyExpiry, TenancyModule } from 'tickwork/tenancy';
import type { DataSource } from 'typeorm';
import { DatabaseModule } from './database.module.js';
import type { ServeOptions } from './serve.js';
import type { Settings } from './settings/settings.js';
import { Metrics } from './signals/metrics.js';
import { Mode, Readiness } from './signals/readiness.js';
import { SignalsController } from './signals/signals.controller.js';

/** What the api and the worker have in common: the libraries, without their routes. */
@Module({ controllers: [SignalsController], providers: [Metrics, Readiness] })
export class ServiceModule {
  static forRoot(settings: Settings, dataSource: DataSource, options: ServeOptions): DynamicModule {
    const { deployment, appVersion, notices, secretKey, previousSecretKeys } = settings;
    const { worker, clock, imports = [] } = options;
    return {
      module: ServiceModule,
      imports: [
        DatabaseModule.forRoot(dataSource),
        TenancyModule.forRoot({ secretKey, previousSecretKeys }),
        SchedulingModule.forRoot({ redis: { url: settings.redisUrl }, deployment, worker, appVersion, clock, notices }),
        MetadataModule.forRoot({
          retentionDays: settings.ledgerRetentionDays,
          webhooks: { allowedRanges: settings.webhookAllowedRanges },
        }),
        OrdersModule,
        BooksModule,
        ...imports,
      ],
      providers: [{ provide: Mode, useValue: { worker } }, ...(worker ? [IdempotencyExpiry] : [])],
    };
  }
}
