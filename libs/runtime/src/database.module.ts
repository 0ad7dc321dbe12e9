import { Logger, Module, type DynamicModule, type OnApplicationShutdown } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { describeError, MINUTE, SECOND } from '#foundation';

const logger = new Logger('Database');

export async function connect(url: string): Promise<DataSource> {
  try {
    return await new DataSource({
      type: 'postgres',
      url,
      applicationName: 'tickwork',
      poolSize: 20,
      connectTimeoutMS: 5 * SECOND,
      installExtensions: false,
      // Connections outlive the wait from one minute's burst to the next, since a new one costs milliseconds.
      extra: { keepAlive: true, idleTimeoutMillis: 5 * MINUTE },
      poolErrorHandler: (error: unknown) => logger.warn(`An idle connection was lost: ${describeError(error)}`),
    }).initialize();
  } catch (cause) {
    throw new Error(`Could not connect to PostgreSQL at DATABASE_URL: ${describeError(cause)}`, { cause });
  }
}

/** Provides the pool, and closes it in the last phase of shutdown, when requests and runs have drained. */
@Module({})
export class DatabaseModule implements OnApplicationShutdown {
  constructor(private readonly dataSource: DataSource) {}

  static forRoot(dataSource: DataSource): DynamicModule {
    const providers = [{ provide: DataSource, useValue: dataSource }];
    return { module: DatabaseModule, global: true, providers, exports: [DataSource] };
  }

  onApplicationShutdown(): Promise<void> {
    return this.dataSource.destroy();
  }
}
