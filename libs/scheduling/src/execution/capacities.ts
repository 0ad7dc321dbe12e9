import { Injectable } from '@nestjs/common';
import { EngineSettings } from '../options.js';
import { Capacity } from './capacity.js';

/** How much one worker does at once. */
@Injectable()
export class Capacities {
  readonly transactions: Capacity;
  readonly steppedRuns: Capacity;
  /** Runs that were lost twice go one at a time, so that a further loss is known to be their own. */
  readonly suspects = new Capacity(1, 0);

  constructor({ transactions, concurrency }: EngineSettings) {
    this.transactions = new Capacity(transactions, Math.ceil(transactions / 2));
    this.steppedRuns = new Capacity(concurrency, Math.ceil(concurrency / 2));
  }

  dropImpatient(): void {
    for (const capacity of [this.transactions, this.steppedRuns, this.suspects]) capacity.dropImpatient();
  }
}
