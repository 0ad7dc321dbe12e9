import type { Provider } from '@nestjs/common';
import { HistorySweep } from '../history/history-sweep.js';
import { PrunePassState } from '../history/prune-pass-state.js';
import { PruneRuns } from '../history/prune-runs.js';
import { SweepRegistry } from './sweep-registry.js';
import { SweepRunner } from './sweep-runner.js';
import { Sweeps } from './sweeps.js';

export const sweepProviders: Provider[] = [SweepRegistry, SweepRunner, Sweeps, HistorySweep, PruneRuns, PrunePassState];
