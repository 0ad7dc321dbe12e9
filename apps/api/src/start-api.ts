import { BooksRestModule } from 'tickwork/books';
import { MetadataRestModule } from 'tickwork/metadata';
import { OrdersRestModule } from 'tickwork/orders';
import { SchedulingRestModule } from 'tickwork/scheduling';
import { TenancyRestModule } from 'tickwork/tenancy';
import { serve, type ServeOptions, type Service, type Settings } from '#runtime';
import { mountApiDocs } from './api-docs.js';
import { mountQueueBoard } from './queue-board.js';

export interface ApiOptions extends Pick<ServeOptions, 'clock' | 'imports'> {
  /** Runs background work in the same process. */
  withWorker?: boolean;
}

export function startApi(settings: Settings, options: ApiOptions = {}): Promise<Service> {
  const { withWorker = false, clock, imports = [] } = options;
  const { adminKey, requestsPerSecond } = settings;
  return serve(settings, {
    name: 'api',
    port: settings.port,
    worker: withWorker,
    clock,
    imports: [
      TenancyRestModule.forRoot({ adminKey, requestsPerSecond }),
      SchedulingRestModule,
      MetadataRestModule,
      OrdersRestModule,
      BooksRestModule,
      ...imports,
    ],
    prepare(app) {
      app.useBodyParser('json', { limit: '1mb' });
      mountApiDocs(app);
      mountQueueBoard(app);
    },
  });
}
