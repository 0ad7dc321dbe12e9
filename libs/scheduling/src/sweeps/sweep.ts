import { Injectable, SetMetadata } from '@nestjs/common';
import type { Timing } from '../timings/index.js';
import type { PassClass } from './pass.js';

export const SWEEP_METADATA = 'tickwork:sweep';

export interface SweepOptions {
  timing: Timing;
  /** In the order in which they run. Each must be a provider too. */
  passes: PassClass[];
  /** A named lock: runs and sweeps that share one never overlap. */
  slot?: string;
}

/** Registers a provider as the sweep `name`. */
export function Sweep(name: string, options: SweepOptions): ClassDecorator {
  return (target) => {
    Injectable()(target);
    SetMetadata(SWEEP_METADATA, { name, options })(target);
  };
}
