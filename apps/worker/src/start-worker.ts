import { ProblemFilter } from 'tickwork/tenancy';
import { serve, type ServeOptions, type Service, type Settings } from '#runtime';

/** Runs background work, and serves only health and metrics. */
export function startWorker(
  settings: Settings,
  options: Pick<ServeOptions, 'clock' | 'imports'> = {},
): Promise<Service> {
  return serve(settings, {
    ...options,
    name: 'worker',
    port: settings.workerPort,
    worker: true,
    prepare: (app) => app.useGlobalFilters(new ProblemFilter()),
  });
}
