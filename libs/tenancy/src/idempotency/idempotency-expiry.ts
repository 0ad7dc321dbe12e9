import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Clock, describeError, MINUTE } from '#foundation';
import { Doors } from '../doors/doors.js';
import { deleteExpired } from './idempotency.sql.js';

const INTERVAL = 5 * MINUTE;
const BATCH_SIZE = 5_000;

/** Removes expired idempotency keys. A worker provides it. */
@Injectable()
export class IdempotencyExpiry implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(IdempotencyExpiry.name);
  private stopRepeating?: () => Promise<void>;
  private stopping = false;

  constructor(
    private readonly doors: Doors,
    private readonly clock: Clock,
  ) {}

  onApplicationBootstrap(): void {
    this.stopRepeating = this.clock.repeat(INTERVAL, () =>
      this.removeExpired().catch((error: unknown) =>
        this.logger.warn(`Could not remove expired idempotency keys: ${describeError(error)}`),
      ),
    );
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping = true;
    await this.stopRepeating?.();
  }

  async removeExpired(): Promise<void> {
    let removed = BATCH_SIZE;
    while (removed === BATCH_SIZE && !this.stopping) {
      removed = await this.doors.system((tx) => deleteExpired(tx, this.clock.now(), BATCH_SIZE));
    }
  }
}
