import { Module, type DynamicModule } from '@nestjs/common';
import { refuseUnknown } from '#foundation';
import { EmitEventHandler } from './ledger/emit-event.handler.js';
import { Ledger } from './ledger/ledger.js';
import { objectProviders, objectServices } from './objects/objects.js';
import { retentionProviders } from './retention/retention-providers.js';
import { Retention } from './retention/retention.js';
import { WebhooksModule, type WebhookOptions } from './webhooks/webhooks.module.js';

export interface MetadataOptions {
  /** How long events stay in the ledger, in whole days. Default 90. */
  retentionDays?: number;
  webhooks?: WebhookOptions;
}

/** The ledger, its outbox and its retention, for every other module to inject. Needs `SchedulingModule`. */
@Module({ providers: [Ledger, EmitEventHandler, ...objectProviders], exports: [Ledger, ...objectServices] })
export class MetadataModule {
  static forRoot(options: MetadataOptions = {}): DynamicModule {
    refuseUnknown(options, ['retentionDays', 'webhooks'], '');
    const { retentionDays = 90 } = options;
    return {
      module: MetadataModule,
      global: true,
      imports: [WebhooksModule.forRoot(options.webhooks)],
      providers: retentionProviders(retentionDays),
      exports: [Retention],
    };
  }
}
