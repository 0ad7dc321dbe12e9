import { setFlagsFromString } from 'node:v8';
import { Logger, type ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { describeError, type Clock } from '#foundation';
import { HEAP_FLAG } from './process/heap.js';
import { connect } from './database.module.js';
import { drainRequests } from './process/drain-requests.js';
import { ServiceModule } from './service.module.js';
import type { Settings } from './settings/settings.js';
import { JsonLogger } from './signals/json-logger.js';

export interface Service {
  url: string;
  app: NestExpressApplication;
  stop(): Promise<void>;
}

export interface ServeOptions {
  name: string;
  port: number;
  /** Whether this process runs background work. */
  worker: boolean;
  clock?: Clock;
  /** Modules beside those that every process has. */
  imports?: ModuleMetadata['imports'];
  /** Adds middleware, before the app starts. */
  prepare(app: NestExpressApplication): void;
}

// A missing role, schema, table, column or function.
const NOT_MIGRATED = ['22023', '3F000', '42P01', '42703', '42883'];

export async function serve(settings: Settings, options: ServeOptions): Promise<Service> {
  setFlagsFromString(HEAP_FLAG);
  const dataSource = await connect(settings.databaseUrl);
  const app = await NestFactory.create<NestExpressApplication>(ServiceModule.forRoot(settings, dataSource, options), {
    logger: new JsonLogger(settings.logLevel),
    abortOnError: false,
    bodyParser: false,
    // A webhook's signature is over the bytes as they came.
    rawBody: true,
  }).catch(async (error: unknown) => {
    await dataSource.destroy();
    throw error;
  });
  try {
    app.disable('x-powered-by').disable('etag');
    options.prepare(app);
    await app.listen(options.port, settings.host);
  } catch (error) {
    await app.close();
    throw explain(error);
  }

  const url = await app.getUrl();
  const logger = new Logger('Tickwork');
  logger.log(`The ${options.name} is listening on ${url}`);
  const stop = async (): Promise<void> => {
    logger.log(`The ${options.name} is stopping`);
    await drainRequests(app.getHttpServer());
    await app.close();
  };
  let stopping: Promise<void> | undefined;
  return { url, app, stop: () => (stopping ??= stop()) };
}

function explain(cause: unknown): unknown {
  const { code = '', syscall } = Object(cause) as { code?: string; syscall?: string };
  const withHint = (hint: string): Error => new Error(`${describeError(cause)}. ${hint}`, { cause });
  if (syscall === 'listen' || syscall === 'getaddrinfo') return withHint('Check HOST, and PORT or WORKER_PORT.');
  return NOT_MIGRATED.includes(code) ? withHint('The database may lack migrations: run "tickwork migrate".') : cause;
}
