import { Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { Doors } from 'tickwork/tenancy';
import { Clock, describeError } from '#foundation';
import { recordDeployment } from './deployment.sql.js';
import { EngineSettings } from './options.js';

/** Records the name of the first deployment to start on this database, by which a copy of it can be told. */
@Injectable()
export class DeploymentRecord implements OnApplicationBootstrap {
  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
    private readonly settings: EngineSettings,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    // An api may start ahead of its migrations.
    await this.doors
      .system((tx) => recordDeployment(tx, this.settings.deployment, this.clock.now()))
      .catch((error: unknown) =>
        new Logger(DeploymentRecord.name).warn(`The next start will record the deployment: ${describeError(error)}`),
      );
  }
}
