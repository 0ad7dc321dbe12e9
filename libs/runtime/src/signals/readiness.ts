import { Injectable } from '@nestjs/common';
import { ApiProperty } from '@nestjs/swagger';
import { Queues } from 'tickwork/scheduling';
import { Doors } from 'tickwork/tenancy';
import { pendingMigrations } from '#migrations';

export abstract class Mode {
  abstract readonly worker: boolean;
}

export class ReadinessReport {
  @ApiProperty({ enum: ['ready', 'degraded', 'unready'] })
  status!: 'ready' | 'degraded' | 'unready';

  @ApiProperty({ enum: ['up', 'down'] })
  postgres!: 'up' | 'down';

  @ApiProperty({ enum: ['up', 'down'] })
  redis!: 'up' | 'down';

  @ApiProperty({ type: [String], nullable: true, description: 'Null while PostgreSQL is down.' })
  pendingMigrations!: string[] | null;
}

@Injectable()
export class Readiness {
  private checking?: Promise<ReadinessReport>;

  constructor(
    private readonly doors: Doors,
    private readonly queues: Queues,
    private readonly mode: Mode,
  ) {}

  /** Callers share a check that is under way: the route takes no key, and must not be able to fill the pool. */
  report(): Promise<ReadinessReport> {
    return (this.checking ??= this.check().finally(() => (this.checking = undefined)));
  }

  private async check(): Promise<ReadinessReport> {
    const [pending, hasRedis] = await Promise.all([
      this.doors.system(pendingMigrations).catch(() => null),
      this.queues.isReachable(),
    ]);
    // The api reads and writes without Redis, so a load balancer should go on sending to it.
    const withoutRedis = this.mode.worker ? 'unready' : 'degraded';
    return {
      status: pending?.length !== 0 ? 'unready' : hasRedis ? 'ready' : withoutRedis,
      postgres: pending ? 'up' : 'down',
      redis: hasRedis ? 'up' : 'down',
      pendingMigrations: pending,
    };
  }
}
