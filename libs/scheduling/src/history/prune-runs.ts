import { Injectable } from '@nestjs/common';
import { HOUR, MINUTE } from '#foundation';
import { EngineSettings } from '../options.js';
import type { SystemBatch, SystemPass } from '../sweeps/pass.js';
import { pruneRuns } from './history.sql.js';

const BATCH_SIZE = 5000;

/** Removes the runs that closed longer ago than the history is kept, with their steps. */
@Injectable()
export class PruneRuns implements SystemPass {
  readonly name = 'runs';
  readonly options = { budget: 12 * HOUR, timeout: MINUTE };

  constructor(private readonly settings: EngineSettings) {}

  applyBatch({ tx, now, after }: SystemBatch): ReturnType<SystemPass['applyBatch']> {
    return pruneRuns(tx, new Date(now.getTime() - this.settings.historyRetention), after, BATCH_SIZE);
  }
}
