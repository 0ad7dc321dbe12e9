import { Injectable } from '@nestjs/common';
import { EngineSettings } from '../options.js';
import type { SystemBatch, SystemPass } from '../sweeps/pass.js';
import { SweepRegistry } from '../sweeps/sweep-registry.js';
import { forgetGonePasses, pruneSetAside } from './history.sql.js';

const BATCH_SIZE = 5000;

/** Removes what is kept for passes that no longer exist, and for records that have long been free to be tried again. */
@Injectable()
export class PrunePassState implements SystemPass {
  readonly name = 'pass-state';

  constructor(
    private readonly settings: EngineSettings,
    private readonly registry: SweepRegistry,
  ) {}

  async applyBatch({ tx, now }: SystemBatch): ReturnType<SystemPass['applyBatch']> {
    const cutoff = new Date(now.getTime() - this.settings.historyRetention);
    const known = this.registry.all().flatMap(({ passes }) => passes.map(({ key }) => key));
    await forgetGonePasses(tx, cutoff, known, this.settings.retired);
    const changed = await pruneSetAside(tx, cutoff, BATCH_SIZE);
    return { changed, next: changed === BATCH_SIZE ? 'more' : null };
  }
}
