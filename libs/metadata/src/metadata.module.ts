import { Module, type DynamicModule } from '@nestjs/common';
import { refuseUnknown } from '#foundation';
import { Endpoints } from './endpoints/endpoints.js';
import { EmitEventHandler } from './ledger/emit-event.handler.js';
import { Ledger } from './ledger/ledger.js';
import { retentionProviders } from './retention/retention-providers.js';
import { Retention } from './retention/retention.js';

export interface MetadataOptions {
  /** How long events stay in the ledger, in whole days. Default 90. */
  retentionDays?: number;
}

/** The ledger, its outbox and its retention, for every other module to inject. Needs `SchedulingModule`. */
@Module({ providers: [Ledger, Endpoints, EmitEventHandler], exports: [Ledger, Endpoints] })
export class MetadataModule {
  static forRoot(options: MetadataOptions = {}): DynamicModule {
    refuseUnknown(options, ['retentionDays'], '');
    const { retentionDays = 90 } = options;
    return {
      module: MetadataModule,
      global: true,
      providers: retentionProviders(retentionDays),
      exports: [Retention],
    };
  }
}
